{{- if .Values.ingress.enabled }}
{{- $url := urlParse .Values.url }}
{{- if or (trimAll "/" $url.path) (regexMatch "^[0-9.]+$|:" $url.hostname) }}
{{- fail "an Ingress needs a url with a host's name and no path, as in --set url=https://class.example.com/" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ include "labs.name" . }}
  labels: {{- include "labs.labels" (list .Release "server") | nindent 4 }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls: [{hosts: [{{ quote $url.hostname }}], secretName: {{ quote . }}}]
  {{- end }}
  rules:
    - host: {{ quote $url.hostname }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: {service: {name: {{ include "labs.name" . }}, port: {name: http}}}
{{- end }}
