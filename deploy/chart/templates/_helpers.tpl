{{/* A learner's Job adds 25 characters to this, and may have 63. */}}
{{- define "labs.name" -}}
{{- if gt (len .Release.Name) 38 }}{{ fail "give the release a name of at most 38 characters" }}{{ end -}}
{{ .Release.Name }}
{{- end }}

{{/* Takes the release and a component. */}}
{{- define "labs.labels" -}}
app.kubernetes.io/name: labs
app.kubernetes.io/instance: {{ (first .).Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{/* With labs.container, this meets the restricted Pod Security level. */}}
{{- define "labs.pod" -}}
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "labs.container" -}}
image: {{ required "name the image that make image built, as in --set image=registry.example.com/labs:1" .Values.image | quote }}
imagePullPolicy: {{ .Values.imagePullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
volumeMounts:
  - {name: home, mountPath: /home/learner}
  - {name: tmp, mountPath: /tmp}
{{- end }}
