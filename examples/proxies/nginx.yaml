# nginx on each node that is labelled edge=true: see docs/routes.md.
project: proxy
name: nginx
kind: system
constraints: [{attribute: edge, value: "true"}]
command: exec /usr/sbin/nginx -p "$PWD" -c nginx.conf -e stderr
stop_signal: SIGQUIT
ports: ["80:80", "443:443"]
healthcheck: {tcp: true}
files:
  - {path: nginx.conf, template_from: nginx.conf, on_change: SIGHUP}
  - {path: tls.pem, template: '{{keyOrDefault "tls/pem" ""}}', mode: "0600", on_change: SIGHUP}
