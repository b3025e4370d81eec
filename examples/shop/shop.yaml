# A small shop: see docs/first-application.md. Everything listens on loopback, so it is for one machine.
name: redis
command: exec redis-server --bind 127.0.0.1 --port $PORT --dir $VOLUME_DATA --appendonly yes
ports: [6379]
volumes: [{name: data}]
healthcheck: {tcp: true}
update: {min_healthy: 1s}
---
name: migrate
kind: batch
after: [redis]
command: redis-cli -u redis://$REDIS SET schema 1
files:
  - {path: redis.env, template_from: redis.env, env: true, on_change: none}
---
name: app
replicas: 2
after: [migrate]
command: [python3, app.py]
env: {RELEASE: 1}
ports: [80]
files:
  - {path: app.py, from: app.py}
  - {path: redis.env, template_from: redis.env, env: true}
healthcheck: {path: /}
update: {canary: 1, min_healthy: 1s}
---
name: proxy
after: [app]
command: exec /usr/sbin/nginx -p "$PWD" -c nginx.conf -e stderr
ports: [80]
files:
  - {path: nginx.conf, template_from: nginx.conf, on_change: SIGHUP}
healthcheck: {path: /}
update: {min_healthy: 1s}
---
name: backup
schedule: "0 3 * * *"
command: tar -czf $VOLUME_BACKUPS/redis-$(date +%F).tgz -C $VOLUME_DATA . || [ $? = 1 ]  # 1: a file grew meanwhile.
volumes:
  - {name: data, of: redis, readonly: true}
  - {host_volume: backups}
