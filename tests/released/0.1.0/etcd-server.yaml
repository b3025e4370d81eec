address: {type: file, mode: '600', text: "http://@ADDRESS@\n"}
admin.token: {type: file, mode: '600', text: "berth_admin_c3f27ccedc813adb6ddc022d83223eb0554fbdbd790050c11ca8ebb9a5753a12_62bcc8a6c82b5fd1d62ffd0d6e78549fc1aedca887fd7b67\n"}
ca.crt: {type: file, mode: '600', text: "-----BEGIN CERTIFICATE-----\nMIIBkzCCATmgAwIBAgIJAPmKSzMxwdqnMAoGCCqGSM49BAMCMBoxGDAWBgNVBAMM\nD0JlcnRoIGF1dGhvcml0eTAgFw0wMDAxMDEwMDAwMDBaGA8yMDk5MTIzMTIzNTk1\nOVowGjEYMBYGA1UEAwwPQmVydGggYXV0aG9yaXR5MFkwEwYHKoZIzj0CAQYIKoZI\nzj0DAQcDQgAEM4qs1q7zm4fWXlBr1L8iG4dstZP3RCKC18/st/i63BkWfLRnLQIm\nrFGfxOCU0IhjkHvoe+LRX609Mo2T1Ykg8qNmMGQwEgYDVR0TAQH/BAgwBgEB/wIB\nADAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFD3YV9ibx3t5esYdbZTbM/dLnqVI\nMB8GA1UdIwQYMBaAFD3YV9ibx3t5esYdbZTbM/dLnqVIMAoGCCqGSM49BAMCA0gA\nMEUCIQCPtTQglriLt6dyw/8TNbVzV1LJTi/3/TS84sbUsTdqBAIgKGddm7+p/7Pq\nkQ8tkAaex4NqWEcZmRlNRCCMMfMrWwA=\n-----END CERTIFICATE-----\n"}
join.token: {type: file, mode: '600', text: "berth_join_c3f27ccedc813adb6ddc022d83223eb0554fbdbd790050c11ca8ebb9a5753a12_d62c1ddf311a1fef5c8d773a151708b41124538904e8c32d\n"}
on-etcd: {type: file, mode: '600', text: "/berth/\n"}
secret.key: {type: file, mode: '600', text: "bfbc5a48aa3fb575bffc09322af48eff858401948ad8045a08590755ffccf662\n"}
server.lock: {type: file, mode: '600', text: ''}
