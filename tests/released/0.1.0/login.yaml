berth: {type: directory, mode: '755'}
berth/login: {type: file, mode: '600', text: "berth login 1\nhttp://@ADDRESS@\nberth_admin_eb231ab20bb7892eea517fb0e4cb6b5ab0d4b69b807cee1f9c0ab8c0de743b64_34dbe2009efe9e5559b3df9edb9b1bc8d11b60e38ab84274\n"}
