"""A chart whose values break Argo CD once a third marker is added."""

TWO_MARKERS = "replicas: 1\nscaler:\n  apiVersion: keda.sh/v1alpha1\n  kind: ScaledObject\n"
THIRD_MARKER = "# metadata: {}\n"
BROKEN = TWO_MARKERS + THIRD_MARKER
TEMPLATE = """\
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data:
  replicas: {{ required "set replicas" .Values.replicas | quote }}
"""
