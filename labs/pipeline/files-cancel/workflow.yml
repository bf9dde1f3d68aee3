name: shop
on: push

concurrency:
  group: shop-state
  cancel-in-progress: true

jobs:
  deploy:
    runs-on: ubuntu-latest
    steps:
      - run: terraform init > /dev/null
      - run: exec terraform apply -auto-approve
