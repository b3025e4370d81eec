address: {type: file, mode: '600', text: "http://@ADDRESS@\n"}
admin.token: {type: file, mode: '600', text: "berth_admin_eb231ab20bb7892eea517fb0e4cb6b5ab0d4b69b807cee1f9c0ab8c0de743b64_34dbe2009efe9e5559b3df9edb9b1bc8d11b60e38ab84274\n"}
agent: {type: directory, mode: '700'}
agent/identity.json: {type: file, mode: '600', text: '{"format":1,"agent":"ad4444e48bfe4530fe0be46e7e6296ec","cluster":"c3f66b33257e81d6"}'}
agent/lock: {type: file, mode: '600', text: ''}
agent/logs: {type: directory, mode: '711'}
agent/pods: {type: directory, mode: '711'}
agent/trash: {type: directory, mode: '711'}
agent/volumes: {type: directory, mode: '711'}
ca.crt: {type: file, mode: '600', text: "-----BEGIN CERTIFICATE-----\nMIIBkjCCATmgAwIBAgIJAKulRbeAh9CDMAoGCCqGSM49BAMCMBoxGDAWBgNVBAMM\nD0JlcnRoIGF1dGhvcml0eTAgFw0wMDAxMDEwMDAwMDBaGA8yMDk5MTIzMTIzNTk1\nOVowGjEYMBYGA1UEAwwPQmVydGggYXV0aG9yaXR5MFkwEwYHKoZIzj0CAQYIKoZI\nzj0DAQcDQgAEYyXxA0d0H7Nld+QSDeU5J7NoHDd/0kvGdpJLtRw1XflHog8Wmouc\nfXOV2IF4k9mcgh7wzgokZX99ZuQKrsXOwKNmMGQwEgYDVR0TAQH/BAgwBgEB/wIB\nADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFOmobxsY6vO4Q055rWpTGwJHr+A+\nMB8GA1UdIwQYMBaAFOmobxsY6vO4Q055rWpTGwJHr+A+MAoGCCqGSM49BAMCA0cA\nMEQCIB9slttYDu7rz3AFitUpfAUZPyhPvCjQ7VzFRA9dcRKTAiAV3rrfo1GjZKxa\n821lFwXWkwZ+MNdWGzQ1TbeVVZdEkg==\n-----END CERTIFICATE-----\n"}
join.token: {type: file, mode: '600', text: "berth_join_eb231ab20bb7892eea517fb0e4cb6b5ab0d4b69b807cee1f9c0ab8c0de743b64_49d3340968256d40d435c8432b45ceec7ce93acc730b0325\n"}
secret.key: {type: file, mode: '600', text: "7d79b6d2a1a99475b6ae19095abe065d3f8c8ae0eaaf60833bd5a7daf964c91f\n"}
server.lock: {type: file, mode: '600', text: ''}
