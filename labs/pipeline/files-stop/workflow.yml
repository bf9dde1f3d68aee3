name: shop
on: push

concurrency:
  group: shop-state

jobs:
  deploy:
    runs-on: ubuntu-latest
    steps:
      - run: terraform init > /dev/null
      - run: terraform apply -auto-approve
