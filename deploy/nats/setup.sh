#!/usr/bin/env bash
# Makes the certificates, passwords and configuration of a NATS cluster of three nodes.
set -euo pipefail
umask 077

fail() { echo "error: $*" >&2 && exit 2; }

(($# == 4)) || fail "usage: $0 FOLDER NODE NODE NODE, each node as HOST[:PORT[:CLUSTER_PORT]]"
source=$(cd "$(dirname "$0")" && pwd)
folder=$1
shift

clients=() peers=() routes=() names=() urls=()
for node; do
  [[ $node =~ ^([A-Za-z0-9.-]+)(:([0-9]+)(:([0-9]+))?)?$ ]] ||
    fail "'$node' should be a host name or an IPv4 address, with up to two ports"
  host=${BASH_REMATCH[1]}
  clients+=("$host:${BASH_REMATCH[3]:-4222}")
  peers+=("$host:${BASH_REMATCH[5]:-6222}")
  routes+=("\"nats://${peers[-1]}\"")
  urls+=("tls://${clients[-1]}")
  if [[ $host =~ ^[0-9.]+$ ]]; then names+=("IP:$host"); else names+=("DNS:$host"); fi
done
[[ ! -e $folder ]] || fail "$folder exists; name a new folder"
mkdir -p -- "$folder"
cd -- "$folder"
IFS=,

certify() {
  local file=$1 said
  shift
  said=$(openssl req -x509 -config /dev/null -days 3650 -nodes -subj "/CN=Tutela bus $file" \
    -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout "$file.key" -out "$file.pem" "$@" 2>&1) ||
    fail "openssl 3 is needed, and said: $said"
}
certify ca -addext basicConstraints=critical,CA:TRUE -addext keyUsage=keyCertSign
certify node -CA ca.pem -CAkey ca.key -addext "subjectAltName=${names[*]}" \
  -addext extendedKeyUsage=serverAuth,clientAuth

users=$(<"$source/users.conf")
for user in hub relay sim; do
  password=$(openssl rand -hex 24)
  echo "$user:$password" >"$user.credentials"
  users=${users//"@$user@"/$password}
done

for index in 0 1 2; do
  node=node-$((index + 1))
  mkdir "$node"
  cp "$source/node.conf" ca.pem node.pem node.key "$node"
  echo "$users" >"$node/users.conf"
  cat >"$node/local.conf" <<END
NAME: "$node"
CLIENTS: "${clients[index]}"
PEERS: "${peers[index]}"
ROUTES: [${routes[*]}]
END
done
# Nothing more is to be signed, so the authority's key is not kept.
rm ca.key node.pem node.key
echo "${urls[*]}"
