name: shop
on: [push, workflow_dispatch]

concurrency:
  group: shop-state

jobs:
  deploy:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    steps:
      - run: terraform init > /dev/null
      - run: terraform apply -auto-approve

  rotate:
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    steps:
      - run: terraform init > /dev/null
      - run: terraform apply -auto-approve -replace=terraform_data.api_key
