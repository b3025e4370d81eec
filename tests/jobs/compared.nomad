# Run on a real Nomad agent and on Berth by test_nomad_agent.py. Each task writes what it sees into the directory `out`.
variable "out" { type = string }

job "compared" {
  type = "batch"
  meta { owner = "shop" }

  group "g" {
    task "last" {
      lifecycle { hook = "poststop" }
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", "cd $NOMAD_ALLOC_DIR/data; echo last >> order; cp * ${var.out}; touch ${var.out}/done"]
      }
    }

    task "main" {
      driver = "raw_exec"
      env { GREETING = "${NOMAD_META_owner} in ${NOMAD_DC}" }
      template {
        destination = "local/conf"
        perms       = "640"
        data        = <<-END
          {{ env "NOMAD_TASK_NAME" | toUpper }} {{ range $i, $word := split "," "a,b" }}{{ $i }}={{ $word }} {{ end }}
          {{- with env "NOMAD_META_owner" }}{{ printf "%q" . }}{{ end }}
        END
      }
      template {
        destination = "secrets/env"
        env         = true
        data        = "LOADED=\"{{ add 1 2 }} things\""
      }
      resources { memory = 64 }
      config {
        command = "/bin/sh"
        args = ["-c", <<-END
          cd $NOMAD_ALLOC_DIR/data; until [ -e followed ]; do sleep 0.1; done; echo main >> order
          ls $NOMAD_ALLOC_DIR | grep -x -e data -e logs -e tmp > directories
          (cat $NOMAD_TASK_DIR/conf; stat -c %a $NOMAD_TASK_DIR/conf) > conf
          env | grep -E '^(GREETING|LOADED|NOMAD_(META_.*|(TASK|GROUP|JOB|ALLOC)_NAME|ALLOC_INDEX|DC|(CPU|MEMORY)_LIMIT))=' |
            sort > variables
        END
        ]
      }
    }

    task "follows" {
      lifecycle { hook = "poststart" }
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", "cd $NOMAD_ALLOC_DIR/data; echo follows >> order; ls $NOMAD_TASK_DIR > own; touch followed"]
      }
    }

    # It waits for a sidecar that is listed after it.
    task "first" {
      lifecycle { hook = "prestart" }
      driver = "raw_exec"
      config {
        command = "/bin/sh"
        args    = ["-c", "cd $NOMAD_ALLOC_DIR/data; until [ -e order ]; do sleep 0.1; done; echo first >> order"]
      }
    }

    task "sidecar" {
      lifecycle {
        hook    = "prestart"
        sidecar = true
      }
      driver      = "raw_exec"
      kill_signal = "SIGTERM"
      config {
        command = "/bin/sh"
        args = ["-c", <<-END
          cd $NOMAD_ALLOC_DIR/data; trap 'echo sidecar stops >> order; exit' TERM; echo sidecar >> order
          while :; do sleep 0.1; done
        END
        ]
      }
    }
  }
}
