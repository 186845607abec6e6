# shellcheck shell=bash
# Starts the cloud's programs, inside its system. Each logs to /var/log/lab.
export LC_ALL=C.UTF-8 HOME=/root PATH=/usr/sbin:/usr/bin

# start NAME COMMAND…
start() {
  { "${@:2}" || touch "/run/$1.failed"; } </dev/null &>"/var/log/lab/$1.log" &
}

# Repeats a command until it succeeds, or until a program has failed.
await() {
  local failed
  until "$@" &>/dev/null; do
    if failed=$(compgen -G '/run/*.failed' | head -n 1); then
      tail -n 15 "/var/log/lab/$(basename "$failed" .failed).log" >&2
      exit 1
    fi
    ((SECONDS < 900)) || { echo "gave up on: $*" >&2 && exit 1; }
    sleep 0.1
  done
}

start_stores() {
  start rabbitmq env ERL_EPMD_ADDRESS=127.0.0.1 RABBITMQ_NODENAME=rabbit@localhost \
    RABBITMQ_NODE_IP_ADDRESS=127.0.0.1 RABBITMQ_LOGS=- RABBITMQ_MNESIA_BASE=/run/rabbitmq \
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS='+S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none -kernel inet_dist_use_interface {127,0,0,1}' \
    /usr/lib/rabbitmq/bin/rabbitmq-server
  start mariadb mariadbd
  await mariadb-admin ping
}

# start_api NAME PORT UWSGI-OPTION…
start_api() {
  start "$1" uwsgi-core --plugins python3 --http-socket "127.0.0.1:$2" --need-app --enable-threads --buffer-size 65535 \
    --add-header 'Connection: close' --disable-logging --set start-time="$EPOCHSECONDS" "${@:3}"
  ports+=("$2")
}

# start_apis [volumes]
start_apis() {
  ports=()
  start_api keystone 5000 --module keystone.wsgi.api
  start_api placement 8778 --module placement.wsgi.api
  start_api glance 9292 --wsgi-file /usr/bin/glance-wsgi-api
  start_api neutron 9696 --module neutron.wsgi.api
  start_api nova 8774 --module nova.wsgi.osapi_compute
  [[ -z ${1:-} ]] || start_api cinder 8776 --module cinder.wsgi.api
}

await_apis() {
  local port
  for port in "${ports[@]}"; do await curl --max-time 5 "http://127.0.0.1:$port/"; done
}

# start_workers [volumes]
start_workers() {
  workers=(nova ${1:+cinder})
  local name
  for name in "${workers[@]}"; do start "$name-workers" python3 -m "lab.${name}_workers"; done
}

await_workers() {
  local name
  for name in "${workers[@]}"; do await test -e "/run/$name.ready"; done
}
