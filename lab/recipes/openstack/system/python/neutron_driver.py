"""Binds every port at once, where a real mechanism driver would wait for an agent."""

from neutron_lib.plugins.ml2 import api


class LabMechanism(api.MechanismDriver):
    def initialize(self):
        pass

    def bind_port(self, context):
        context.set_binding(context.segments_to_bind[0][api.ID], "bridge", {"port_filter": True}, status="ACTIVE")
