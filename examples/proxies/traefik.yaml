# Traefik on each node that is labelled edge=true: see docs/routes.md.
project: proxy
name: traefik
kind: system
constraints: [{attribute: edge, value: "true"}]
command: [traefik, --configFile=traefik.yml]
ports: ["80:80", "443:443"]
volumes: [{name: certificates}]
healthcheck: {tcp: true}
files:
  - path: traefik.yml
    mode: "0600"
    template: |
      entryPoints:
        web: {address: ":80"}
        websecure: {address: ":443"}
      providers:
        # A change must arrive within a pod's stop_delay, which is 2 s by default.
        providersThrottleDuration: 100ms
        http:
          endpoint: {{printf "%s/api/v1/routes?format=traefik&cert_resolver=acme" (key "berth/address") | toJSON}}
          pollInterval: 500ms
          headers:
            Authorization: {{printf "Bearer %s" (key "berth/token") | toJSON}}
          {{- if keyExists "berth/ca"}}
          tls: {ca: {{key "berth/ca" | toJSON}}}
          {{- end}}
      certificatesResolvers:
        acme:
          acme:
            storage: {{printf "%s/acme.json" (env "VOLUME_CERTIFICATES") | toJSON}}
            tlsChallenge: {}
            {{- if keyExists "acme/directory"}}
            caServer: {{key "acme/directory" | toJSON}}
            {{- end}}
      global: {checkNewVersion: false}
