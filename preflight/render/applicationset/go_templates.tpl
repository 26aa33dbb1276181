{{- /* What the ApplicationSet controller has and Helm lacks. See argocd/applicationsets/translation.py. */ -}}

{{- /* Raises an error. Helm's `fail` would hide the place, so this looks for a template of that name. */ -}}
{{- define "raise" }}{{ include (print "raised:" (b64enc .)) nil }}{{ end }}

{{- define "fail" }}{{ include "raise" (print "error calling fail: " (first .)) }}{{ end }}

{{- /* Given a value and some keys, the first key that a map on that path lacks. */ -}}
{{- define "missing" }}
  {{- $value := first . }}
  {{- $missing := "" }}
  {{- if kindIs "invalid" $value }}{{ $missing = index . 1 }}{{ end }}
  {{- range $key := rest . }}
    {{- if not (kindIs "map" $value) }}{{ break }}{{ end }}
    {{- $missing = $key }}
    {{- if typeIs "map[string]interface {}" $value }}
      {{- if hasKey $value $key }}{{ $missing = "" }}{{ end }}
    {{- else }}
      {{- range $name, $_ := $value }}{{ if eq $name $key }}{{ $missing = "" }}{{ end }}{{ end }}
    {{- end }}
    {{- if $missing }}{{ break }}{{ end }}
    {{- $value = index $value $key }}
  {{- end }}
  {{- $missing }}
{{- end }}

{{- define "has" }}{{ if not (include "missing" .) }}yes{{ end }}{{ end }}

{{- define "needs" }}
  {{- with include "missing" . }}{{ include "raise" (printf "map has no entry for key %q" .) }}{{ end }}yes
{{- end }}

{{- define "string" }}
  {{- if ne (len .) 1 }}{{ include "raise" (printf "wrong number of args: want 1 got %d" (len .)) }}{{ end }}
  {{- if kindIs "invalid" (first .) }}{{ include "raise" "invalid value; expected string" }}{{ end }}
  {{- first . | trimPrefix "" }}
{{- end }}

{{- define "normalize" }}
  {{- regexReplaceAllLiteral "[^-a-z0-9.]" (include "string" . | lower) "-" | trunc 253 | trimAll "-." }}
{{- end }}

{{- define "slugify" }}
  {{- $size := 50 }}
  {{- $atWords := true }}
  {{- if gt (len .) 1 }}{{ $size = first . }}{{ end }}
  {{- if gt (len .) 2 }}{{ $atWords = index . 1 }}{{ end }}
  {{- $slug := include "normalize" (list (last .)) }}
  {{- if ternary false true $atWords }}{{ $slug = trunc $size $slug }}{{ end }}
  {{- $slug = regexReplaceAllLiteral "[-.]+" $slug "-" | trimAll "-" }}
  {{- if and $atWords (gt $size 0) (gt (len $slug) $size) }}
    {{- $slug = regexReplaceAllLiteral "-[^-]*$" (trunc (int (add1 $size)) $slug) "" | trunc $size }}
  {{- end }}
  {{- $slug }}
{{- end }}

{{- /* Helm's decoders return their error as a value; the controller's fail. */ -}}
{{- define "yamlMap" }}
  {{- $text := include "string" . }}
  {{- with (fromYaml $text).Error | toString }}
    {{- if regexMatch "^error (converting YAML|unmarshaling JSON)" . }}
      {{- include "raise" (print "error calling fromYaml: " .) }}
    {{- end }}
  {{- end }}
  {{- $text }}
{{- end }}

{{- define "yamlList" }}
  {{- $text := include "string" . }}
  {{- with fromYamlArray $text | first | toString }}
    {{- if regexMatch "^error (converting YAML|unmarshaling JSON)" . }}
      {{- include "raise" (print "error calling fromYamlArray: " .) }}
    {{- end }}
  {{- end }}
  {{- $text }}
{{- end }}

{{- define "jsonOrNull" }}
  {{- $text := include "string" . }}
  {{- ternary $text "null" (hasKey (fromJson (print "{\"value\":" $text "}")) "value") }}
{{- end }}
