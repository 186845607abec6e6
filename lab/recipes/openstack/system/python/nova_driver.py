"""Nova's fake driver, which also has the scenario's process boot a host of the lab for each server."""

import base64
import http.client
import json

from nova import conf, exception
from nova.compute import task_states
from nova.virt import driver, fake


def ask(action, instance, **details):
    connection = http.client.HTTPConnection("127.0.0.1", 13999)
    connection.request("POST", f"/{action}", json.dumps({"id": instance.uuid, **details}))
    with connection.getresponse() as response:
        if response.status != 200:
            raise exception.NovaException(response.read().decode())


def card_of(vif):
    card = {"network": vif["network"]["id"], "mac": vif["address"]}
    for subnet in vif["network"]["subnets"]:
        if subnet["version"] == 4 and subnet["ips"]:
            ip = f"{subnet['ips'][0]['address']}/{subnet.as_netaddr().prefixlen}"
            return {**card, "ip": ip, "gw": (subnet["gateway"] or {}).get("address") or ""}
    return card


class LabDriver(fake.FakeDriverWithoutFakeNodes):
    capabilities = {
        **fake.FakeDriver.capabilities,
        "supports_migrate_to_same_host": True,
        "supports_image_type_qcow2": True,
    }

    def spawn(self, context, instance, image_meta, injected_files, admin_password, allocations,
              network_info=None, *args, **kwargs):
        cards = [card_of(vif) for vif in network_info or []]
        try:
            ask(
                "spawn",
                instance,
                name=instance.display_name,
                hostname=f"{instance.hostname}.{conf.CONF.api.dhcp_domain}",
                publicKey=instance.key_data,
                userData=base64.b64decode(instance.user_data or "").decode(errors="replace"),
                distro=instance.system_metadata.get("image_os_distro"),
                cards=cards,
            )
        except exception.NovaException as error:
            # After any other exception Nova looks for another host, and the fault only says that it found none.
            raise exception.BuildAbortException(instance_uuid=instance.uuid, reason=str(error))
        super().spawn(context, instance, image_meta, injected_files, admin_password, allocations,
                      network_info, *args, **kwargs)

    def destroy(self, context, instance, *args, **kwargs):
        # Reverting a resize destroys the guest too, and means only the copy on the new host.
        if instance.task_state == task_states.RESIZE_REVERTING:
            return self.power_off(instance)
        ask("destroy", instance)
        super().destroy(context, instance, *args, **kwargs)

    def power_off(self, instance, timeout=0, retry_interval=0):
        ask("shut-down" if timeout else "pull-plug", instance)
        super().power_off(instance)

    def power_on(self, context, instance, *args, **kwargs):
        ask("power-on", instance)
        super().power_on(context, instance, *args, **kwargs)

    def reboot(self, context, instance, network_info, reboot_type, *args, **kwargs):
        ask("shut-down" if reboot_type == "SOFT" else "pull-plug", instance)
        self.power_on(context, instance, network_info)

    def migrate_disk_and_power_off(self, context, instance, dest, flavor, *args, **kwargs):
        # As with libvirt.
        if flavor.root_gb < instance.flavor.root_gb and instance.image_ref:
            raise exception.InstanceFaultRollback(exception.ResizeError(reason="Unable to resize disk down."))
        self.power_off(instance, timeout=60)

    def finish_migration(self, context, migration, instance, disk_info, network_info, image_meta, resize_instance,
                         allocations, block_device_info=None, power_on=True):
        if power_on:
            self.power_on(context, instance, network_info)

    def finish_revert_migration(self, context, instance, network_info, migration, block_device_info=None,
                                power_on=True):
        if power_on:
            self.power_on(context, instance, network_info)

    # A guest keeps the one card that it was made with, so plugging in another is refused.
    attach_interface = driver.ComputeDriver.attach_interface
