#!/usr/bin/env bash
# Builds labs into Gradescope's image. Make the autograder from a checkout of labs:
#
#   git archive --prefix=labs/ -o autograder.zip HEAD
#   zip -j autograder.zip examples/ci/gradescope/setup.sh examples/ci/gradescope/run_autograder
#
# run_autograder names the lab, and says what isolation a submission gets.
set -euo pipefail
cd "$(dirname "$0")"

have() { command -v "$1" >/dev/null; }

# A replay needs the tools that learners use. Add postgresql for pg, and Node.js
# 20 and azure-cli for azurerm.
if ! { have curl && have jq && have pgrep; }; then
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y ca-certificates curl jq procps
fi

if ! have go; then
  version=$(awk '$1 == "go" { print $2 }' labs/go.mod)
  curl -fsSL "https://go.dev/dl/go$version.linux-$(dpkg --print-architecture).tar.gz" | tar -xz -C /usr/local
  PATH=/usr/local/go/bin:$PATH
fi
CGO_ENABLED=0 go build -C labs -buildvcs=false -o "$PWD/bin/labs" ./cmd/labs

# Once now, and not for each submission. Add the class's --backend and --tool.
bin/labs install "$(sed -n 's/^LAB=//p' run_autograder)"
