packages:
  - packages/*
  - apps/*
  - tooling
  - tooling/reference
allowBuilds:
  esbuild: false
