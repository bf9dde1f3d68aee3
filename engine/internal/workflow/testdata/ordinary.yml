name: Infrastructure
on:
  push:
    branches: [main]
    paths: ["**.tf"]
  pull_request:
    branches: [main]

permissions:
  contents: read
  id-token: write

concurrency:
  group: state-${{ github.ref }}
  queue: max

defaults:
  run:
    shell: bash
    working-directory: infra

env:
  AWS_ACCESS_KEY_ID: ${{ secrets.DEPLOY_KEY_ID }}

jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    outputs:
      exitcode: ${{ steps.plan.outputs.exitcode }}
    steps:
      - uses: actions/checkout@v4
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          role-to-assume: ${{ vars.PLAN_ROLE }}
          aws-region: eu-west-1
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_version: 1.15.5
      - id: fmt
        run: terraform fmt -check
        continue-on-error: true
      - run: terraform init -input=false
      - id: plan
        run: terraform plan -detailed-exitcode -out=tfplan
      - name: Report
        if: ${{ !cancelled() }}
        env:
          PLAN: ${{ steps.plan.outputs.stdout }}
        run: echo "fmt ${{ steps.fmt.outcome }}/${{ steps.fmt.conclusion }}, $PLAN" | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        with:
          name: plan
          path: infra/tfplan

  apply:
    needs: plan
    if: github.ref == 'refs/heads/main' && needs.plan.outputs.exitcode == 2
    runs-on: ubuntu-latest
    environment:
      name: production
    steps:
      - uses: actions/checkout@v4
      - uses: opentofu/setup-opentofu@v1
        with:
          tofu_wrapper: false
      - uses: actions/download-artifact@v4
        with:
          name: plan
          path: infra
      - run: exec tofu apply tfplan
        timeout-minutes: 10

  page:
    needs: apply
    if: failure()
    runs-on: ubuntu-latest
    steps:
      - run: echo "apply ended in ${{ needs.apply.result }}"
