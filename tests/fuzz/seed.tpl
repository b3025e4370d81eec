export A="b\u00e9" # {{/* a comment */}}
B={{define "t"}}{{printf "%-5.2f %q %[1]v" 1.5e3 .}}{{end}}{{block "u" 'x'}}{{. | add 0x1F}}{{end}}
C={{range $i, $e := service "a.b@c|any"}}{{template "t" $e.Tags}}{{break}}{{else}}{{index (loop 3) 1}}{{end}}
D={{with nomadVar "a"}}{{.Tuples | toYAML | regexReplaceAll "(.)" `${1}`}}{{else with env "A"}}{{slice . 1}}{{end}}
E={{if eq (key "a") "b"}}{{else if 1}}{{tree "a/c" | explode | toJSONPretty | base64Encode -}} {{end}}
F={{$x := key "a/c/d" | parseJSON}}{{scratch.MapSet "m" "k" $x.e}}{{executeTemplate "t" (scratch.Get "m")}}
