"""Nova's conductor, scheduler and compute service in one process, which imports Nova once instead of three times."""

import nova.monkey_patch  # It has to come first.

import os_vif
from nova import conf, config, objects, service
from oslo_log import log

from lab import starting

config.parse_args(["nova"])
log.setup(conf.CONF, "nova")
objects.register_all()
os_vif.initialize()
starting.wait_for(starting.RABBITMQ, starting.KEYSTONE, starting.PLACEMENT)
for topic in ["conductor", "scheduler", "compute"]:
    service.Service.create(binary=f"nova-{topic}", topic=topic).start()
starting.stay_ready("nova")
