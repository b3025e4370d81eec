address: {type: file, mode: '600', text: "http://@ADDRESS@\n"}
admin.token: {type: file, mode: '600', text: "berth_admin_eb231ab20bb7892eea517fb0e4cb6b5ab0d4b69b807cee1f9c0ab8c0de743b64_34dbe2009efe9e5559b3df9edb9b1bc8d11b60e38ab84274\n"}
ca.crt: {type: file, mode: '600', text: "-----BEGIN CERTIFICATE-----\nMIIBlDCCATmgAwIBAgIJAKzBdbhqlZ2lMAoGCCqGSM49BAMCMBoxGDAWBgNVBAMM\nD0JlcnRoIGF1dGhvcml0eTAgFw0wMDAxMDEwMDAwMDBaGA8yMDk5MTIzMTIzNTk1\nOVowGjEYMBYGA1UEAwwPQmVydGggYXV0aG9yaXR5MFkwEwYHKoZIzj0CAQYIKoZI\nzj0DAQcDQgAEYyXxA0d0H7Nld+QSDeU5J7NoHDd/0kvGdpJLtRw1XflHog8Wmouc\nfXOV2IF4k9mcgh7wzgokZX99ZuQKrsXOwKNmMGQwEgYDVR0TAQH/BAgwBgEB/wIB\nADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFOmobxsY6vO4Q055rWpTGwJHr+A+\nMB8GA1UdIwQYMBaAFOmobxsY6vO4Q055rWpTGwJHr+A+MAoGCCqGSM49BAMCA0kA\nMEYCIQDlGECxyIw6Gpzq6HUp5Gab1t2XE8CqawkI9N/h3GmZoAIhAPzpfCh+OoIo\ncx0Wj7zH9vcPiqH2BjT2aMnXinNNX7+m\n-----END CERTIFICATE-----\n"}
join.token: {type: file, mode: '600', text: "berth_join_eb231ab20bb7892eea517fb0e4cb6b5ab0d4b69b807cee1f9c0ab8c0de743b64_49d3340968256d40d435c8432b45ceec7ce93acc730b0325\n"}
on-etcd: {type: file, mode: '600', text: "/berth/\n"}
secret.key: {type: file, mode: '600', text: "7d79b6d2a1a99475b6ae19095abe065d3f8c8ae0eaaf60833bd5a7daf964c91f\n"}
server.lock: {type: file, mode: '600', text: ''}
