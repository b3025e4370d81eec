identity.json: {type: file, mode: '600', text: '{"format":1,"agent":"413f54c11184ef9791164b839e980305","cluster":"d2809881eb49bf4e"}'}
lock: {type: file, mode: '600', text: ''}
logs: {type: directory, mode: '711'}
pods: {type: directory, mode: '711'}
pods/box-mw4ag97j: {type: directory, mode: '711'}
pods/box-mw4ag97j/container.json: {type: file, mode: '600', text: '{"name":"berth-box-mw4ag97j-e7e75f55","boot":"@BOOT@","stop_grace":100}'}
pods/box-mw4ag97j/pod.json: {type: file, mode: '600', text: '{"order":{"id":14,"name":"box-mw4ag97j","deployment":"default/box","pod":{"image":"localhost/busybox:1","command":["sh","-c","echo started; exec sleep 600"],"user":"1000","volumes":[{"name":"state","mount":"/state"},{"path":"/usr/share","mount":"/share","readonly":true}],"retries":3,"stop_grace":100},"volume":15,"version":1},"status":{"id":14,"state":"Running","healthy":true},"started":true,"running":true,"started_at":1798282162550,"healthy_since":1798282163550}'}
trash: {type: directory, mode: '711'}
volumes: {type: directory, mode: '711'}
volumes/15: {type: directory, mode: '700'}
volumes/15/state: {type: directory, mode: '777'}
volumes/15/volume.json: {type: file, mode: '600', text: '{"id":15,"deployment":"default/box","names":["state"],"state":"present"}'}
