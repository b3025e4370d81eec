/* Each part of a job that Berth carries over,
   in the forms that people write. */
variables {
  tag = "1.2"
}

variable "sites" {
  type    = map(object({ count = number, rack = string }))
  default = {
    blue  = { count = 2, rack = "r1" }
    green = { count = "3", rack = "r2" }
  }
  validation {
    condition     = length(var.sites) > 0
    error_message = "There must be a site."
  }
}

locals {
  image  = "${local.prefix}/app:${var.tag}" // Declared below.
  prefix = "registry.example:5000"
}

job "everything" {
  type        = "service"
  priority    = 60
  datacenters = ["east", "west-*"]
  node_pool   = "apps"
  meta        = { owner-team = "shop" }

  constraint {
    attribute = "${attr.kernel.name}"
    value     = "linux"
  }
  affinity {
    attribute = "${node.class}"
    value     = "spot"
    weight    = -40
  }
  spread {
    attribute = "${node.datacenter}"
    weight    = 100
    target "east" { percent = 70 }
    target "*" { percent = 30 }
  }
  update {
    max_parallel     = 2
    min_healthy_time = "30s"
  }

  dynamic "group" {
    for_each = var.sites
    iterator = site
    labels   = ["site-${site.key}"]
    content {
      count = site.value.count
      constraint {
        attribute = "${meta.rack}"
        value     = site.value.rack
      }
      task "serve" {
        driver = "raw_exec"
        config {
          command = "/bin/serve"
          args    = ["--site", site.key, "--rack", "${meta.rack}"]
        }
      }
    }
  }

  group "api" {
    count = 4
    constraint { distinct_hosts = true }
    constraint {
      operator  = "distinct_property"
      attribute = "${meta.rack}"
      value     = "2"
    }
    spread { attribute = "${meta.rack}" }
    ephemeral_disk { size = 1024 }
    update {
      auto_revert       = true
      progress_deadline = "1h"
    }
    network {
      port "admin" { static = 9000 }
      port "http" { to = 8080 }
      port "tls" {
        static = 443
        to     = 8443
      }
      port "metrics" {}
    }
    service {
      port = "http"
      check {
        type     = "http"
        path     = "/health"
        interval = "1m30s"
        timeout  = "500ms"
        check_restart {
          limit = 5
          grace = "2m"
        }
      }
    }
    task "api" {
      driver       = "docker"
      user         = "app"
      kill_timeout = "45s"
      constraint {
        attribute = "${attr.kernel.version}"
        version   = ">= 5.10"
      }
      config {
        image      = local.image
        entrypoint = ["/init"]
        command    = "serve"
        args       = ["--port", "${NOMAD_PORT_http}"]
        volumes    = ["/etc/site:/site:ro"]
      }
      env {
        GREETING = <<-EOT
          Hello,
            ${upper(var.tag == "1.2" ? "world" : "moon")}
        EOT
      }
      resources {
        cores  = 2
        memory = 512
        device "nvidia/gpu" {
          count = 2
          affinity {
            attribute = "${device.model}"
            value     = "A100"
          }
        }
      }
    }
  }
}
