#!/bin/bash
# Turns the unpacked packages into a cloud, inside its system.
set -euo pipefail
# shellcheck source=lab/recipes/openstack/system/services.sh
. /opt/lab/services.sh
cd /opt/lab

database() { echo "mysql+pymysql://root@127.0.0.1/$1"; }

# write_settings SERVICE FILE SECTION… gives each section the services' account.
write_settings() {
  local section
  # Debian's copies of the default policies only slow the services down.
  rm -rf "/etc/$1/policy.d"
  mkdir -p "/var/lib/$1"
  {
    cat settings/common.conf "settings/$1.conf"
    printf '[database]\nconnection = %s\n' "$(database "$1")"
    for section in keystone_authtoken "${@:3}"; do echo "[$section]" && cat settings/account.conf; done
  } >"/etc/$1/$2"
}

install_files() {
  local modules=/usr/lib/python3/dist-packages
  printf '127.0.0.1 localhost lab\n' >/etc/hosts
  cp settings/mariadb.cnf /etc/my.cnf
  write_settings keystone keystone.conf
  write_settings placement placement.conf
  write_settings glance glance-api.conf
  write_settings neutron neutron.conf nova
  write_settings nova nova.conf neutron placement service_user cinder
  write_settings cinder cinder.conf nova
  touch /etc/neutron/plugins/ml2/ml2_conf.ini
  cp /usr/share/nova-common/api-paste.ini /etc/nova
  cp /usr/share/glance-common/schema-image.json /etc/glance
  ln -s /opt/lab/python "$modules/lab"
  # Nova looks for drivers among its own modules, and Neutron among entry points.
  ln -s /opt/lab/python/nova_driver.py "$modules/nova/virt/lab.py"
  mkdir "$modules/lab.egg-info"
  printf 'Name: lab\nVersion: 1\n' >"$modules/lab.egg-info/PKG-INFO"
  printf '[neutron.ml2.mechanism_drivers]\nlab = lab.neutron_driver:LabMechanism\n' >"$modules/lab.egg-info/entry_points.txt"
}

prepare_keystone() {
  local owner=(--keystone-user root --keystone-group root)
  keystone-manage db_sync
  keystone-manage fernet_setup "${owner[@]}"
  keystone-manage bootstrap --bootstrap-password admin --bootstrap-region-id RegionOne \
    --bootstrap-public-url https://127.0.0.1:13000/v3 --bootstrap-internal-url http://127.0.0.1:5000/v3
}

prepare_nova() {
  nova-manage api_db sync
  nova-manage cell_v2 map_cell0 --database_connection "$(database nova_cell0)"
  nova-manage cell_v2 create_cell --name cell1
  nova-manage db sync
}

prepare_databases() {
  local name job jobs=()
  for name in keystone placement glance neutron nova nova_api nova_cell0 cinder; do mariadb -e "CREATE DATABASE $name"; done
  for job in prepare_keystone prepare_nova 'neutron-db-manage --config-file /etc/neutron/neutron.conf upgrade heads' \
    'placement-manage db sync' 'glance-manage db sync' 'cinder-manage db sync'; do
    $job &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job"; done
}

# Also leaves the client's modules compiled.
check_with_client() {
  OS_AUTH_URL=http://127.0.0.1:5000/v3 OS_INTERFACE=internal OS_USERNAME=admin OS_PASSWORD=admin OS_PROJECT_NAME=admin \
    OS_USER_DOMAIN_ID=default OS_PROJECT_DOMAIN_ID=default openstack quota show
}

mkdir -p /var/log/lab
install_files
mariadb-install-db --skip-test-db >/dev/null
start_stores
prepare_databases
start_apis volumes
await_apis
python3 -m lab.seed
start_workers volumes
check_with_client
await_workers
nova-manage cell_v2 discover_hosts --strict
mariadb-admin shutdown
await test ! -e /run/mariadb.pid
