variable "web_count" {
  type    = number
  default = 6
}

job "shop" {
  datacenters = ["east", "west"]

  spread {
    attribute = "${node.datacenter}"
    target "east" { percent = 70 }
    target "west" { percent = 30 }
  }

  group "web" {
    count = var.web_count

    affinity {
      attribute = "${meta.class}"
      value     = "ssd"
      weight    = 80
    }

    network {
      port "http" { to = 80 }
    }

    service {
      port = "http"
      check {
        type     = "http"
        path     = "/"
        interval = "10s"
        timeout  = "2s"
      }
    }

    task "nginx" {
      driver = "docker"
      config {
        image = "nginx:1.27"
        ports = ["http"]
      }
      resources {
        cpu    = 500
        memory = 256
      }
    }
  }
}
