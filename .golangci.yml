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
    # Imports point down the table in docs/architecture.md. Each rule lists
    # the packages of this module that one layer may use.
    depguard:
      rules:
        codecs:
          files: ["**/hadoopconf/*.go", "**/splitcompat/*.go", "**/internal/writable/*.go", "**/internal/hadooppath/*.go", "!$test"]
          list-mode: lax
          allow:
            - net/url
            - github.com/gosubmit/gosubmit/hadoopconf
            - github.com/gosubmit/gosubmit/internal/writable
            - github.com/gosubmit/gosubmit/internal/hadooppath
          deny:
            - {pkg: net, desc: this layer stays off the network}
            - &upward {pkg: github.com/gosubmit/gosubmit, desc: imports point down the layers}
formatters:
  enable: [gofmt, goimports]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
