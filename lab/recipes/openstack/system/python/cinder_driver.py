"""Volumes that exist only in Cinder's database."""

from cinder.volume import driver


class LabDriver(driver.VolumeDriver):
    def get_volume_stats(self, refresh=False):
        return {
            "volume_backend_name": "lab",
            "vendor_name": "lab",
            "driver_version": "1",
            "storage_protocol": "iSCSI",
            "total_capacity_gb": 100000,
            "free_capacity_gb": 100000,
            "reserved_percentage": 0,
        }

    def clone_image(self, *args, **kwargs):
        return None, True

    def initialize_connection(self, *args, **kwargs):
        return {"driver_volume_type": "fake", "data": {}}

    def _do_nothing(self, *args, **kwargs):
        pass

    check_for_setup_error = create_volume = delete_volume = extend_volume = _do_nothing
    create_export = ensure_export = remove_export = terminate_connection = _do_nothing
