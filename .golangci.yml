version: "2"
run:
  build-tags: [full]
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  exclusions:
    presets: [std-error-handling]
  settings:
    # Imports point down the table in docs/architecture.md. Each rule bars one
    # layer to everything but itself and the layers above it.
    depguard:
      rules:
        below-integration:
          files: ["$all", "!$test", "!${base-path}/integration/**", "!${base-path}/examples/**"]
          deny:
            - {pkg: github.com/gosubmit/gosubmit/integration, desc: imports point down}
            - {pkg: github.com/gosubmit/gosubmit/examples, desc: imports point down}
        below-cmd:
          files: ["$all", "!$test", "!${base-path}/integration/**", "!${base-path}/examples/**", "!${base-path}/cmd/**"]
          deny:
            - {pkg: github.com/gosubmit/gosubmit/cmd, desc: imports point down}
        below-mr:
          files: ["$all", "!$test", "!${base-path}/integration/**", "!${base-path}/examples/**", "!${base-path}/cmd/**", "!${base-path}/mr/**"]
          deny:
            - {pkg: github.com/gosubmit/gosubmit/mr, desc: imports point down}
        below-sandbox:
          files: ["$all", "!$test", "!${base-path}/integration/**", "!${base-path}/examples/**", "!${base-path}/cmd/**", "!${base-path}/mr/**", "!${base-path}/sandbox/**"]
          deny:
            - {pkg: github.com/gosubmit/gosubmit/sandbox, desc: imports point down}
        below-cli:
          files: ["$all", "!$test", "!${base-path}/integration/**", "!${base-path}/examples/**", "!${base-path}/cmd/**", "!${base-path}/mr/**", "!${base-path}/sandbox/**", "!${base-path}/internal/cli/**", "!${base-path}/internal/display/**", "!${base-path}/internal/doctor/**", "!${base-path}/internal/fsshell/**"]
          deny:
            - {pkg: github.com/gosubmit/gosubmit/internal/cli, desc: imports point down}
            - {pkg: github.com/gosubmit/gosubmit/internal/display, desc: imports point down}
            - {pkg: github.com/gosubmit/gosubmit/internal/doctor, desc: imports point down}
            - {pkg: github.com/gosubmit/gosubmit/internal/fsshell, desc: imports point down}
        below-jobsubmit:
          files: ["$all", "!$test", "!${base-path}/integration/**", "!${base-path}/examples/**", "!${base-path}/cmd/**", "!${base-path}/mr/**", "!${base-path}/sandbox/**", "!${base-path}/internal/cli/**", "!${base-path}/internal/display/**", "!${base-path}/internal/doctor/**", "!${base-path}/internal/fsshell/**", "!${base-path}/jobsubmit/**"]
          deny:
            - {pkg: github.com/gosubmit/gosubmit/jobsubmit, desc: imports point down}
        below-hdfsinput:
          files: ["$all", "!$test", "!${base-path}/integration/**", "!${base-path}/examples/**", "!${base-path}/cmd/**", "!${base-path}/mr/**", "!${base-path}/sandbox/**", "!${base-path}/internal/cli/**", "!${base-path}/internal/display/**", "!${base-path}/internal/doctor/**", "!${base-path}/internal/fsshell/**", "!${base-path}/jobsubmit/**", "!${base-path}/hdfsinput/**"]
          deny:
            - {pkg: github.com/gosubmit/gosubmit/hdfsinput, desc: imports point down}
        below-cache:
          files: ["$all", "!$test", "!${base-path}/integration/**", "!${base-path}/examples/**", "!${base-path}/cmd/**", "!${base-path}/mr/**", "!${base-path}/sandbox/**", "!${base-path}/internal/cli/**", "!${base-path}/internal/display/**", "!${base-path}/internal/doctor/**", "!${base-path}/internal/fsshell/**", "!${base-path}/jobsubmit/**", "!${base-path}/hdfsinput/**", "!${base-path}/cache/**"]
          deny:
            - {pkg: github.com/gosubmit/gosubmit/cache, desc: imports point down}
        below-cluster:
          files: ["$all", "!$test", "!${base-path}/integration/**", "!${base-path}/examples/**", "!${base-path}/cmd/**", "!${base-path}/mr/**", "!${base-path}/sandbox/**", "!${base-path}/internal/cli/**", "!${base-path}/internal/display/**", "!${base-path}/internal/doctor/**", "!${base-path}/internal/fsshell/**", "!${base-path}/jobsubmit/**", "!${base-path}/hdfsinput/**", "!${base-path}/cache/**", "!${base-path}/cluster/**"]
          deny:
            - {pkg: github.com/gosubmit/gosubmit/cluster, desc: imports point down}
        offline:
          files: ["!$test", "${base-path}/hadoopconf/**", "${base-path}/splitcompat/**", "${base-path}/internal/writable/**", "${base-path}/internal/hadooppath/**"]
          deny:
            - {pkg: net$, desc: this package stays off the network}
            - {pkg: net/http, desc: this package stays off the network}
            - {pkg: github.com/gosubmit/gosubmit/internal/ipc, desc: this package stays off the network}
            - {pkg: github.com/gosubmit/gosubmit/internal/session, desc: this package stays off the network}
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
