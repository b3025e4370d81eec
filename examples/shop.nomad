variable "web_count" {
  type    = number
  default = 6
}

job "shop" {
  datacenters = ["dc1"]

  spread {
    attribute = "${meta.rack}"
  }

  group "web" {
    count = var.web_count

    affinity {
      attribute = "${node.unique.name}"
      value     = "large"
      weight    = 20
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
