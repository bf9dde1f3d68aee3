apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "labs.name" . }}
  labels: {{- include "labs.labels" (list .Release "server") | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "labs.name" . }}
  labels: {{- include "labs.labels" (list .Release "server") | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [podtemplates], resourceNames: [{{ include "labs.name" . }}-learner], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs], verbs: [create, list, delete]}
  # A pod has its address, and an event says why a Job has no pod.
  - {apiGroups: [""], resources: [pods, events], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "labs.name" . }}
  labels: {{- include "labs.labels" (list .Release "server") | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "labs.name" . }}}
subjects: [{kind: ServiceAccount, name: {{ include "labs.name" . }}, namespace: {{ quote .Release.Namespace }}}]
