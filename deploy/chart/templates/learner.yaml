# The server makes a Job from this for each learner. The Jobs belong to it, and go when it does.
apiVersion: v1
kind: PodTemplate
metadata:
  name: {{ include "labs.name" . }}-learner
  labels: {{- include "labs.labels" (list .Release "learner") | nindent 4 }}
template:
  metadata:
    labels: {{- include "labs.labels" (list .Release "learner") | nindent 6 }}
  spec:
    {{- include "labs.pod" . | nindent 4 }}
    automountServiceAccountToken: false
    restartPolicy: Never
    activeDeadlineSeconds: {{ int .Values.learner.lifetimeSeconds }}
    # Terraform shows this as the lock's holder.
    hostname: labs
    # Names fail at once, where the NetworkPolicy would have them time out.
    dnsPolicy: None
    dnsConfig: {nameservers: [127.0.0.1]}
    nodeSelector: {{ toJson .Values.learner.nodeSelector }}
    tolerations: {{ toJson .Values.learner.tolerations }}
    {{- with .Values.learner.runtimeClassName }}
    runtimeClassName: {{ quote . }}
    {{- end }}
    containers:
      - name: station
        {{- include "labs.container" . | nindent 8 }}
        # The server adds --listen, the class's labs and the pod's secret.
        args: [station, "--patience={{ .Values.learner.patience }}"]
        ports: [{name: station, containerPort: 7272}]
        resources: {{ toJson .Values.learner.resources }}
    volumes:
      - {name: home, emptyDir: {}}
      - {name: tmp, emptyDir: {}}
---
# Only the server reaches a learner's pod, and the pod reaches nothing.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "labs.name" . }}-learner
  labels: {{- include "labs.labels" (list .Release "learner") | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "labs.labels" (list .Release "learner") | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {{- include "labs.labels" (list .Release "server") | nindent 14 }}
      ports: [{port: 7272}]
