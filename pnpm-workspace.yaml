packages:
  - packages/*
  - e2e
  - bench
  - examples
verifyDepsBeforeRun: install
# No dependency compiles or downloads at install time.
allowBuilds:
  esbuild: false
  msgpackr-extract: false
  protobufjs: false
