identity.json: {type: file, mode: '600', text: '{"format":1,"agent":"add915551861514c0f889a87b6f7d919","cluster":"d2809881eb49bf4e"}'}
lock: {type: file, mode: '600', text: ''}
logs: {type: directory, mode: '711'}
logs/doomed-g6qhambf: {type: directory, mode: '711'}
logs/doomed-g6qhambf/output.log: {type: file, mode: '600', text: ''}
logs/gone-edne67b7: {type: directory, mode: '711'}
logs/gone-edne67b7/output.log: {type: file, mode: '600', text: ''}
logs/paused-qrf0hh3d: {type: directory, mode: '711'}
logs/paused-qrf0hh3d/output.log: {type: file, mode: '600', text: ''}
logs/report-wdvsq5zg: {type: directory, mode: '711'}
logs/report-wdvsq5zg/output.log: {type: file, mode: '600', text: ''}
logs/web-5rnc2fqp: {type: directory, mode: '711'}
logs/web-5rnc2fqp/output.log: {type: file, mode: '600', text: "started on r1\n"}
logs/web-bhar4zfc: {type: directory, mode: '711'}
logs/web-bhar4zfc/output.log: {type: file, mode: '600', text: "started on r1\n"}
logs/web-shh3ny3n: {type: directory, mode: '711'}
logs/web-shh3ny3n/output.log: {type: file, mode: '600', text: "started on r1\n"}
logs/web-za6frdvb: {type: directory, mode: '711'}
logs/web-za6frdvb/output.log: {type: file, mode: '600', text: "started on r1\n"}
pods: {type: directory, mode: '711'}
pods/late-52vvtxk1: {type: directory, mode: '711'}
pods/late-52vvtxk1/control: {type: fifo, mode: '600'}
pods/late-52vvtxk1/launch.json: {type: file, mode: '600', text: '{"command":["sleep","600"],"env":{"BERTH_DEPLOYMENT":"late","BERTH_NODE":"w1","BERTH_POD":"late-52vvtxk1","BERTH_POD_DIR":"@DIRECTORY@/pods/late-52vvtxk1","BERTH_PROJECT":"default","BERTH_REPLICA":"0","BERTH_WORK_DIR":"@DIRECTORY@/pods/late-52vvtxk1/work","HOME":"@DIRECTORY@/pods/late-52vvtxk1/work","LANG":"C.UTF-8","PATH":"/usr/bin:/bin"},"work_dir":"@DIRECTORY@/pods/late-52vvtxk1/work","stop_grace":10000}'}
pods/late-52vvtxk1/output.log: {type: file, mode: '600', text: ''}
pods/late-52vvtxk1/pod.json: {type: file, mode: '600', text: '{"order":{"id":31,"name":"late-52vvtxk1","deployment":"default/late","pod":{"command":["sleep","600"],"retries":3,"stop_grace":10000},"version":1},"status":{"id":31,"state":"Running","healthy":true},"started":true,"running":true,"started_at":1798282172795,"healthy_since":1798282173800}'}
pods/late-52vvtxk1/work: {type: directory, mode: '700'}
pods/roamer-xh4cm0v3: {type: directory, mode: '711'}
pods/roamer-xh4cm0v3/control: {type: fifo, mode: '600'}
pods/roamer-xh4cm0v3/launch.json: {type: file, mode: '600', text: '{"command":["python3","-c","import time; held = b''x'' * 200_000_000; time.sleep(600)"],"env":{"BERTH_DEPLOYMENT":"roamer","BERTH_NODE":"w1","BERTH_POD":"roamer-xh4cm0v3","BERTH_POD_DIR":"@DIRECTORY@/pods/roamer-xh4cm0v3","BERTH_PROJECT":"default","BERTH_REPLICA":"0","BERTH_WORK_DIR":"@DIRECTORY@/pods/roamer-xh4cm0v3/work","HOME":"@DIRECTORY@/pods/roamer-xh4cm0v3/work","LANG":"C.UTF-8","PATH":"/usr/bin:/bin"},"work_dir":"@DIRECTORY@/pods/roamer-xh4cm0v3/work","stop_grace":10000}'}
pods/roamer-xh4cm0v3/output.log: {type: file, mode: '600', text: ''}
pods/roamer-xh4cm0v3/pod.json: {type: file, mode: '600', text: '{"order":{"id":29,"name":"roamer-xh4cm0v3","deployment":"default/roamer","pod":{"command":["python3","-c","import time; held = b''x'' * 200_000_000; time.sleep(600)"],"retries":3,"stop_grace":10000},"version":1},"status":{"id":29,"state":"Running","healthy":true,"restarts":1,"crashes":{"total":1,"in_a_row":1}},"started":true,"running":true,"started_at":1798282169420,"healthy_since":1798282170434}'}
pods/roamer-xh4cm0v3/work: {type: directory, mode: '700'}
pods/watcher-y6xwvjzr: {type: directory, mode: '711'}
pods/watcher-y6xwvjzr/control: {type: fifo, mode: '600'}
pods/watcher-y6xwvjzr/launch.json: {type: file, mode: '600', text: '{"command":["sleep","600"],"env":{"BERTH_DEPLOYMENT":"watcher","BERTH_NODE":"w1","BERTH_POD":"watcher-y6xwvjzr","BERTH_POD_DIR":"@DIRECTORY@/pods/watcher-y6xwvjzr","BERTH_PROJECT":"default","BERTH_REPLICA":"0","BERTH_WORK_DIR":"@DIRECTORY@/pods/watcher-y6xwvjzr/work","HOME":"@DIRECTORY@/pods/watcher-y6xwvjzr/work","LANG":"C.UTF-8","PATH":"/usr/bin:/bin"},"work_dir":"@DIRECTORY@/pods/watcher-y6xwvjzr/work","stop_grace":10000}'}
pods/watcher-y6xwvjzr/output.log: {type: file, mode: '600', text: ''}
pods/watcher-y6xwvjzr/pod.json: {type: file, mode: '600', text: '{"order":{"id":8,"name":"watcher-y6xwvjzr","deployment":"default/watcher","kind":"system","pod":{"command":["sleep","600"],"retries":3,"stop_grace":10000},"version":1},"status":{"id":8,"state":"Running","healthy":true},"started":true,"running":true,"started_at":1798282162034,"healthy_since":1798282163043}'}
pods/watcher-y6xwvjzr/work: {type: directory, mode: '700'}
pods/web-6vxyzak9: {type: directory, mode: '711'}
pods/web-6vxyzak9/control: {type: fifo, mode: '600'}
pods/web-6vxyzak9/launch.json: {type: file, mode: '600', text: '{"command":["sh","-c","echo started on r1; exec sleep 600"],"env":{"API_KEY":"for the shop","BERTH_DEPLOYMENT":"web","BERTH_NODE":"w1","BERTH_POD":"web-6vxyzak9","BERTH_POD_DIR":"@DIRECTORY@/pods/web-6vxyzak9","BERTH_PROJECT":"shop","BERTH_REPLICA":"1","BERTH_WORK_DIR":"@DIRECTORY@/pods/web-6vxyzak9/work","GREETING":"héllo \"there\"","HOME":"@DIRECTORY@/pods/web-6vxyzak9/work","HOST_PORT_80":"24719","HOST_PORT_9090":"21967","LANG":"C.UTF-8","PASSWORD":"for every project","PATH":"/usr/bin:/bin","PORT":"24719","PORT_80":"24719","PORT_9090":"21967","RELEASE":"3","VOLUME_DATA":"@DIRECTORY@/volumes/13/data","VOLUME_SPOOL":"@DIRECTORY@/pods/web-6vxyzak9/scratch/spool"},"work_dir":"@DIRECTORY@/pods/web-6vxyzak9/work","volumes":["@DIRECTORY@/volumes/13/data","@DIRECTORY@/pods/web-6vxyzak9/scratch/spool"],"stop_grace":3000,"cpu_limit":250,"memory_limit":67108864,"directories":["cache","cache/images"],"stop_signal":"SIGINT"}'}
pods/web-6vxyzak9/output.log: {type: file, mode: '600', text: "started on r1\n"}
pods/web-6vxyzak9/pod.json: {type: file, mode: '600', text: '{"order":{"id":23,"name":"web-6vxyzak9","deployment":"shop/web","replica":1,"pod":{"command":["sh","-c"],"env":{"GREETING":"héllo \"there\"","RELEASE":"3"},"secrets":["PASSWORD","API_KEY"],"ports":[{"port":80},{"port":9090}],"volumes":[{"name":"data"},{"name":"spool","scratch":true}],"resources":{"cpu":250,"memory":67108864,"disk":1073741824,"network":5000000,"countable":{"licence":1}},"restart":"on_failure","retries":3,"stop_grace":3000,"healthcheck":{"command":["/bin/sh","-c","true"],"interval":200,"timeout":20000,"retries":5,"start_period":120000},"stop_delay":100,"args":["echo started on ${meta.rack}; exec sleep 600"],"expand":true,"directories":["cache","cache/images"],"stop_signal":"SIGINT"},"volume":13,"version":3,"secrets":{"API_KEY":"for the shop","PASSWORD":"for every project"},"node":{"class":"ssd","cpu.arch":"x86_64","cpu.numcores":"4","datacenter":"east","kernel.arch":"x86_64","kernel.name":"linux","kernel.version":"6.1.0","node":"w1","node.address":"127.0.0.1","pool":"apps","rack":"r1","unique.hostname":"frozen"}},"status":{"id":23,"state":"Running","healthy":true,"ports":{"80":24719,"9090":21967}},"started":true,"running":true,"started_at":1798282164524,"healthy_since":1798282164636}'}
pods/web-6vxyzak9/scratch: {type: directory, mode: '711'}
pods/web-6vxyzak9/scratch/spool: {type: directory, mode: '700'}
pods/web-6vxyzak9/work: {type: directory, mode: '700'}
pods/web-6vxyzak9/work/cache: {type: directory, mode: '700'}
pods/web-6vxyzak9/work/cache/images: {type: directory, mode: '700'}
pods/web-k327bw7a: {type: directory, mode: '711'}
pods/web-k327bw7a/control: {type: fifo, mode: '600'}
pods/web-k327bw7a/launch.json: {type: file, mode: '600', text: '{"command":["sh","-c","echo started on r1; exec sleep 600"],"env":{"API_KEY":"for the shop","BERTH_DEPLOYMENT":"web","BERTH_NODE":"w1","BERTH_POD":"web-k327bw7a","BERTH_POD_DIR":"@DIRECTORY@/pods/web-k327bw7a","BERTH_PROJECT":"shop","BERTH_REPLICA":"0","BERTH_WORK_DIR":"@DIRECTORY@/pods/web-k327bw7a/work","GREETING":"héllo \"there\"","HOME":"@DIRECTORY@/pods/web-k327bw7a/work","HOST_PORT_80":"20761","HOST_PORT_9090":"28851","LANG":"C.UTF-8","PASSWORD":"for every project","PATH":"/usr/bin:/bin","PORT":"20761","PORT_80":"20761","PORT_9090":"28851","RELEASE":"3","VOLUME_DATA":"@DIRECTORY@/volumes/12/data","VOLUME_SPOOL":"@DIRECTORY@/pods/web-k327bw7a/scratch/spool"},"work_dir":"@DIRECTORY@/pods/web-k327bw7a/work","volumes":["@DIRECTORY@/volumes/12/data","@DIRECTORY@/pods/web-k327bw7a/scratch/spool"],"stop_grace":3000,"cpu_limit":250,"memory_limit":67108864,"directories":["cache","cache/images"],"stop_signal":"SIGINT"}'}
pods/web-k327bw7a/output.log: {type: file, mode: '600', text: "started on r1\n"}
pods/web-k327bw7a/pod.json: {type: file, mode: '600', text: '{"order":{"id":22,"name":"web-k327bw7a","deployment":"shop/web","pod":{"command":["sh","-c"],"env":{"GREETING":"héllo \"there\"","RELEASE":"3"},"secrets":["PASSWORD","API_KEY"],"ports":[{"port":80},{"port":9090}],"volumes":[{"name":"data"},{"name":"spool","scratch":true}],"resources":{"cpu":250,"memory":67108864,"disk":1073741824,"network":5000000,"countable":{"licence":1}},"restart":"on_failure","retries":3,"stop_grace":3000,"healthcheck":{"command":["/bin/sh","-c","true"],"interval":200,"timeout":20000,"retries":5,"start_period":120000},"stop_delay":100,"args":["echo started on ${meta.rack}; exec sleep 600"],"expand":true,"directories":["cache","cache/images"],"stop_signal":"SIGINT"},"volume":12,"version":3,"secrets":{"API_KEY":"for the shop","PASSWORD":"for every project"},"node":{"class":"ssd","cpu.arch":"x86_64","cpu.numcores":"4","datacenter":"east","kernel.arch":"x86_64","kernel.name":"linux","kernel.version":"6.1.0","node":"w1","node.address":"127.0.0.1","pool":"apps","rack":"r1","unique.hostname":"frozen"}},"status":{"id":22,"state":"Running","healthy":true,"ports":{"80":20761,"9090":28851}},"started":true,"running":true,"started_at":1798282164396,"healthy_since":1798282164502}'}
pods/web-k327bw7a/scratch: {type: directory, mode: '711'}
pods/web-k327bw7a/scratch/spool: {type: directory, mode: '700'}
pods/web-k327bw7a/work: {type: directory, mode: '700'}
pods/web-k327bw7a/work/cache: {type: directory, mode: '700'}
pods/web-k327bw7a/work/cache/images: {type: directory, mode: '700'}
trash: {type: directory, mode: '711'}
volumes: {type: directory, mode: '711'}
volumes/12: {type: directory, mode: '711'}
volumes/12/data: {type: directory, mode: '700'}
volumes/12/data/orders.txt: {type: file, mode: '644', text: "kept\n"}
volumes/12/volume.json: {type: file, mode: '600', text: '{"id":12,"deployment":"shop/web","names":["data"],"state":"present"}'}
volumes/13: {type: directory, mode: '711'}
volumes/13/data: {type: directory, mode: '700'}
volumes/13/data/orders.txt: {type: file, mode: '644', text: "kept\n"}
volumes/13/volume.json: {type: file, mode: '600', text: '{"id":13,"deployment":"shop/web","replica":1,"names":["data"],"state":"present"}'}
volumes/26: {type: directory, mode: '711'}
volumes/26/kept: {type: directory, mode: '700'}
volumes/26/volume.json: {type: file, mode: '600', text: '{"id":26,"deployment":"default/gone","names":["kept"],"state":"present"}'}
