packages:
  - packages/*
  - e2e
  - e2e/compatibility/drop-in/nest
  - bench
verifyDepsBeforeRun: install
# No dependency compiles or downloads at install time.
allowBuilds:
  esbuild: false
  "@parcel/watcher": false
  ssh2: false
  cpu-features: false
  msgpackr-extract: false
  protobufjs: false
# The plugin is given declarations that tsc has emitted, and never loads TypeScript. package.json tells npm the same.
overrides:
  "rolldown-plugin-dts>typescript:peer": "7"
