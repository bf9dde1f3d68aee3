apiVersion: v2
name: labs
description: A class on Terraform state locking, with a pod for each learner
version: 0.1.0
kubeVersion: ">=1.27.0-0"
