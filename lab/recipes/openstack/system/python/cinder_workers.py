"""Cinder's scheduler and volume service in one process."""

import eventlet

eventlet.monkey_patch()

from cinder import objects

objects.register_all()

from cinder import service
from cinder.common import config
from oslo_log import log

from lab import starting

config.CONF([], project="cinder")
log.setup(config.CONF, "cinder")
starting.wait_for(starting.RABBITMQ)
service.Service.create(binary="cinder-volume", host="lab@lab", service_name="lab", coordination=True).start()
service.Service.create(binary="cinder-scheduler").start()
starting.stay_ready("cinder")
