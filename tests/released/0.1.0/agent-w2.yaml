identity.json: {type: file, mode: '600', text: '{"format":1,"agent":"179a945a07231d834f9be31690241f79","cluster":"c3f66b33257e81d6"}'}
lock: {type: file, mode: '600', text: ''}
logs: {type: directory, mode: '711'}
pods: {type: directory, mode: '711'}
pods/box-mw4ag97j: {type: directory, mode: '711'}
pods/box-mw4ag97j/container.json: {type: file, mode: '600', text: '{"name":"berth-box-mw4ag97j-2b2a5112","boot":"@BOOT@","stop_grace":100}'}
pods/box-mw4ag97j/pod.json: {type: file, mode: '600', text: '{"order":{"id":14,"name":"box-mw4ag97j","deployment":"default/box","pod":{"image":"localhost/busybox:1","command":["sh","-c","echo started; exec sleep 600"],"user":"1000","volumes":[{"name":"state","mount":"/state"},{"path":"/usr/share","mount":"/share","readonly":true}],"retries":3,"stop_grace":100},"volume":15,"version":1},"status":{"id":14,"state":"Running","healthy":true},"started":true,"running":true,"started_at":1798281714213,"healthy_since":1798281715214}'}
trash: {type: directory, mode: '711'}
volumes: {type: directory, mode: '711'}
volumes/15: {type: directory, mode: '700'}
volumes/15/state: {type: directory, mode: '777'}
volumes/15/volume.json: {type: file, mode: '600', text: '{"id":15,"deployment":"default/box","names":["state"],"state":"present"}'}
