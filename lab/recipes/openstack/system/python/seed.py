"""What a cloud's operator makes: the services' account, the catalog, flavors, images and the external network."""

from keystoneauth1 import session
from keystoneauth1.identity import v3

KEYSTONE = "http://127.0.0.1:5000/v3"
GLANCE = "http://127.0.0.1:9292/v2"
NOVA = "http://127.0.0.1:8774/v2.1"
NEUTRON = "http://127.0.0.1:9696/v2.0"

# Name, type, internal port, public port and path.
CATALOG = [
    ("nova", "compute", 8774, 13774, "/v2.1"),
    ("neutron", "network", 9696, 13696, ""),
    ("glance", "image", 9292, 13292, ""),
    ("cinderv3", "volumev3", 8776, 13776, "/v3/%(project_id)s"),
    ("placement", "placement", 8778, 13778, ""),
]
# Name, processors, MiB of memory and GB of disk.
FLAVORS = [("m1.tiny", 1, 512, 1), ("m1.small", 1, 2048, 20), ("m1.medium", 2, 4096, 40), ("m1.large", 4, 8192, 80)]
IMAGES = {"debian-13": "debian", "talos": "talos"}

admin = session.Session(
    v3.Password(KEYSTONE, username="admin", password="admin", project_name="admin",
                user_domain_id="default", project_domain_id="default")
)


def make(root, kind, **fields):
    return admin.post(f"{root}/{kind}s", json={kind: fields}).json()[kind]["id"]


project = make(KEYSTONE, "project", name="service", domain_id="default")
user = make(KEYSTONE, "user", name="service", password="service", domain_id="default")
for role in admin.get(f"{KEYSTONE}/roles").json()["roles"]:
    if role["name"] in ("admin", "service"):
        admin.put(f"{KEYSTONE}/projects/{project}/users/{user}/roles/{role['id']}")

for name, kind, internal, public, path in CATALOG:
    service = make(KEYSTONE, "service", name=name, type=kind)
    for interface, origin in [("internal", f"http://127.0.0.1:{internal}"), ("public", f"https://127.0.0.1:{public}")]:
        make(KEYSTONE, "endpoint", service_id=service, region_id="RegionOne", interface=interface, url=origin + path)

for number, (name, vcpus, ram, disk) in enumerate(FLAVORS, 1):
    make(NOVA, "flavor", id=str(number), name=name, vcpus=vcpus, ram=ram, disk=disk)

for name, distro in IMAGES.items():
    fields = {"name": name, "os_distro": distro, "visibility": "public", "disk_format": "raw", "container_format": "bare"}
    image = admin.post(f"{GLANCE}/images", json=fields).json()["id"]
    admin.put(f"{GLANCE}/images/{image}/file", data=bytes(1024), headers={"Content-Type": "application/octet-stream"})

provider = {"router:external": True, "provider:network_type": "flat", "provider:physical_network": "lan"}
network = make(NEUTRON, "network", name="ext-net", **provider)
make(NEUTRON, "subnet", name="ext-subnet", network_id=network, ip_version=4, cidr="10.77.0.0/24", enable_dhcp=False,
     gateway_ip="10.77.0.1", allocation_pools=[{"start": "10.77.0.128", "end": "10.77.0.199"}])
