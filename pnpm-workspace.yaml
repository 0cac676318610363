packages:
  - packages/*
  - e2e
  - e2e/compatibility/drop-in/nest
  - bench
  - examples
verifyDepsBeforeRun: install
# No dependency compiles or downloads at install time.
allowBuilds:
  esbuild: false
  "@parcel/watcher": false
  ssh2: false
  cpu-features: false
  msgpackr-extract: false
  protobufjs: false
