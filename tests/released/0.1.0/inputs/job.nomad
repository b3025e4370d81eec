variable "count" { default = 1 }
variable "word" { default = "none" }

job "site" {
  group "front" {
    count = var.count
    task "serve" {
      driver = "raw_exec"
      config {
        command = "/bin/echo"
        args    = [var.word]
      }
    }
  }
}
