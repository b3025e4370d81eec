berth: {type: directory, mode: '755'}
berth/login: {type: file, mode: '600', text: "berth login 1\nhttp://@ADDRESS@\nberth_admin_c3f27ccedc813adb6ddc022d83223eb0554fbdbd790050c11ca8ebb9a5753a12_62bcc8a6c82b5fd1d62ffd0d6e78549fc1aedca887fd7b67\n"}
