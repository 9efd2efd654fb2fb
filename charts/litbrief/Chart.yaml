apiVersion: v2
name: litbrief
description: Cited literature reports, with every sentence checked against its source
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
