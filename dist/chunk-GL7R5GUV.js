const require = process.getBuiltinModule("module").createRequire(import.meta.url);const __filename = import.meta.filename, __dirname = import.meta.dirname;
import{A as y,B as m,C as b,E as v,G,H as J,J as Q,O as S,P as E,Q as p,R,S as X,T as x,U as w,W as c,Z,b as W,ea as g,ka as ee,o as z}from"./chunk-4N4QTEV3.js";import{a as h}from"./chunk-APOABNAQ.js";import{a as Y}from"./chunk-L52R64TC.js";import{j as q,k as A,l as H,m as V}from"./chunk-HOD5Y4KV.js";import{a as O,b as te}from"./chunk-3ACNQNQS.js";import{a as f,c as j,d as P,g as B,i as U}from"./chunk-A3FCIH4E.js";import{b as $,e as K}from"./chunk-33M2KYKF.js";import{H as D,a as ue}from"./chunk-I34WE2I5.js";import{a as l}from"./chunk-O5WDYCBC.js";import{a as L,b as F,i as M}from"./chunk-LNZPM7VU.js";import{a as o,f as pe}from"./chunk-OG4R6JQP.js";function Te(e,n,r){let{settings:t,nodeConfigs:i}=n,s=i.get(P(r))??{},a=r.role==="control-plane"?g(fe(e),me(n.backups),t.config,t["control-planes"],s,ge(e)):g(he(t.config),t.workers,s);return{cluster:e,node:r,options:n,config:a,dataDir:String(a["data-dir"]??G)}}o(Te,"nodeSettingsOf");function fe({podCidrs:e,cni:n}){return e.some(t=>$(t)==="IPv6"&&/^f[cd]/.test(t))&&n==="flannel"?{"flannel-ipv6-masq":!0}:{}}o(fe,"serverDefaults");function me(e={}){let{schedule:n,keep:r}=e,t=ee(e);return{...n!==void 0&&{"etcd-snapshot-schedule-cron":n},...r!==void 0&&{"etcd-snapshot-retention":r},...t&&{"etcd-s3":!0,"etcd-s3-bucket":t.bucket,"etcd-s3-folder":`${t.prefix}k3s`,"etcd-s3-region":t.region,"etcd-s3-access-key":t["access-key"],"etcd-s3-secret-key":t["secret-key"],...t.endpoint&&{"etcd-s3-endpoint":t.endpoint.host},...t.endpoint?.protocol==="http:"&&{"etcd-s3-insecure":!0},...t.ca&&{"etcd-s3-endpoint-ca":Buffer.from(t.ca).toString("base64")}}}}o(me,"snapshotConfig");function ge({cni:e,disabled:n}){let r=n.filter(t=>t!=="kube-proxy"&&t!=="cloud-controller");return{...e!=="flannel"&&{"flannel-backend":"none","disable-network-policy":!0},...n.includes("kube-proxy")&&{"disable-kube-proxy":!0},...n.includes("cloud-controller")&&{"disable-cloud-controller":!0},...r.length>0&&{disable:r}}}o(ge,"disabledComponents");function he(e){return Object.fromEntries(Object.entries(e).filter(([n])=>!z.includes(n)))}o(he,"withoutServerKeys");var le=pe(ue(),1);var ne="homelab-k8s-kube-vip",ke="homelab-k8s/vip-interface";function C(e){return/^[a-z0-9]+$/.test(e)?e:`link-${M(e).slice(0,8)}`}o(C,"interfaceSlug");function re(){let e=A("coordination.k8s.io","leases","get list watch create update");return H(ne,[A("","nodes","get list watch")],[e])}o(re,"kubeVipAccess");function oe(e,n){let r=C(n),t={"app.kubernetes.io/name":"kube-vip","app.kubernetes.io/instance":`api-${r}`},i={address:e,port:String(f),vip_interface:n,vip_arp:"true",vip_leaderelection:"true",cp_enable:"true",cp_namespace:q,KUBERNETES_SERVICE_HOST:$(e)==="IPv6"?"::1":"127.0.0.1",KUBERNETES_SERVICE_PORT:String(f)},s={serviceAccountName:ne,priorityClassName:"system-cluster-critical",hostNetwork:!0,nodeSelector:{[ke]:r},tolerations:[{operator:"Exists"}]},a={name:"kube-vip",...W(i)};return V("DaemonSet",`kube-vip-api-${r}`,a,s,t)}o(oe,"kubeVipDaemonSet");var $e=l.object({format:l.literal(h),cluster:l.string(),name:l.string(),role:l.enum(j),vip:l.string().optional(),nodeIp:l.string(),secondIp:l.string().optional(),joined:l.boolean(),fixed:l.record(l.string(),l.string())});function Ye(e){return $e.safeParse(D(e)).data}o(Ye,"readMarker");function ze({source:e,at:n,phase:r}){return`${JSON.stringify({format:h,source:e,at:n,phase:r},null,2)}
`}o(ze,"formatRestoreMark");function ie(e){return`${JSON.stringify(e,null,2)}
`}o(ie,"formatMarker");var se=String.raw`mounts() {
  cut -d ' ' -f 2 /proc/self/mounts | while read -r escaped; do printf '%b\n' "$escaped"; done
}`;function I(e,n,r){return String.raw`#!/bin/sh
${c}
# Stops k3s and every pod, and takes down their mounts and network. The cluster's data stays.
set -u
[ "$(id -u)" = 0 ] || exec sudo "$0" "$@"
PATH="$PATH:/usr/sbin:/sbin:${n}/data/current/bin:${n}/data/current/bin/aux"
vip=${O(r??"")}

${se}

family() {
  echo "$1"
  for child in $(pgrep -P "$1"); do family "$child"; done
}

pod_processes() {
  for shim in $(pgrep -f 'containerd-shim.* /run/k3s/containerd/containerd.sock'); do family "$shim"; done
}
announcers() {
  pod_processes | while read -r pid; do ! grep -qsx kube-vip "/proc/$pid/comm" || echo "$pid"; done
}

systemctl stop ${E(e)}.service
# kube-vip gives the addresses of Services back only if it is asked to end.
announcers | xargs -r kill -TERM 2>/dev/null
for _ in $(seq 50); do
  [ -n "$(announcers)" ] || break
  sleep 0.2
done
pod_processes | xargs -r kill -KILL 2>/dev/null

# A file system in memory loses its files when it is unmounted, so one that is not the kubelet's own stays.
is_somebodys_memory() {
  case $1 in /var/lib/kubelet/*) ;; *) return 1 ;; esac
  case $(findmnt --noheadings --output FSTYPE --mountpoint "$1" | tail -n 1) in tmpfs | ramfs) ;; *) return 1 ;; esac
  ! printf '%s\n' "$1" | grep -qE '/(volumes/kubernetes\.io~(secret|projected|downward-api|empty-dir)|volume-subpaths/[^/]+/[^/]+)/[^/]+$'
}

mounts | grep -E '^(/run/k3s/|/run/netns/cni-|/var/lib/kubelet/(pods|plugins)/)' | sort -r | while read -r mount; do
  # Detaching a mount would take those beneath it along. A share whose server is gone may never answer.
  is_somebodys_memory "$mount" || mounts | grep -qF "$mount/" || timeout 15 umount "$mount" || umount -l "$mount"
done
rm -rf /run/netns/cni-* /var/lib/cni

for link in $(ip -o link show master cni0 2>/dev/null | awk -F '[ :@]+' '{ print $2 }') \
  cni0 flannel.1 flannel-v6.1 flannel-wg flannel-wg-v6 kube-ipvs0 cilium_host cilium_net cilium_vxlan; do
  ip link delete "$link" 2>/dev/null
done
# A killed kube-vip cannot give its address back.
[ -z "$vip" ] || ip -o address show to "$vip" | while read -r _ link _ address _; do
  ip address delete "$address" dev "$link"
done

for tables in iptables ip6tables; do
  rules=$("$tables-save" 2>/dev/null) || continue
  printf '%s\n' "$rules" | grep -viE 'KUBE-|CNI-|flannel|cilium' | "$tables-restore"
done
exit 0
`}o(I,"renderKillall");function N(e,n,r=m){return String.raw`#!/bin/sh
${c}
# Removes k3s and its data from this host, local-path volumes and local snapshots included.
set -u
[ "$(id -u)" = 0 ] || exec sudo "$0" "$@"

${se}

# Empties a folder around whatever is mounted inside it, which may be somebody's network share.
erase() {
  if mounts | grep -qF "$1/"; then
    find "$1" -mindepth 1 -maxdepth 1 | while read -r entry; do
      if mounts | grep -qxF "$entry"; then echo "Left alone, as it is mounted: $entry" >&2; else erase "$entry"; fi
    done
  elif mounts | grep -qxF "$1"; then
    find "$1" -xdev -mindepth 1 -delete
  else
    rm -rf --one-file-system "$1"
  fi
}

systemctl disable --quiet ${E(e)}.service
sh ${r}
rm -f ${p(e)} ${R(e)} ${X(e)} ${S}
systemctl daemon-reload
systemctl reset-failed ${E(e)}.service 2>/dev/null

for folder in ${O(n)} /var/lib/kubelet /var/log/pods /var/log/containers /run/k3s /run/flannel; do
  erase "$(realpath -m "$folder")"
  # A link to another disk must still lead somewhere.
  [ ! -L "$folder" ] || mkdir -p "$(realpath -m "$folder")"
done
for alias in kubectl crictl ctr; do
  [ "$(readlink "/usr/local/bin/$alias")" != k3s ] || rm "/usr/local/bin/$alias"
done
rm -f ${y} /etc/cni/net.d/05-cilium.conflist
# Last, since the notes in it say whose the host is, should this be cut off.
erase "$(realpath -m /etc/rancher/k3s)"
rm -f ${m} ${x(e)}
`}o(N,"renderUninstaller");function Xe(e,n,r){let t="/run/homelab-k8s-wipe";return te`trap '' HUP
exec 9>${t}.lock
flock 9
printf %s ${I(e,n,r)} >${t}.killall
printf %s ${N(e,n,`${t}.killall`)} >${t}.uninstall
sh ${t}.uninstall >${t}.log 2>&1 </dev/null
rm -rf /etc/rancher/node
rmdir /etc/rancher /var/lib/rancher 2>/dev/null || true
sed -n 's/^Left alone, as it is mounted: //p' ${t}.log
rm -f ${t}.*`}o(Xe,"wipeScript");function be(e){return`cat ${p(e)} ${b} ${v} 2>/dev/null | sha256sum`}o(be,"digestCommand");function ae(e,n){return`${c}
[Unit]
Description=k3s (${e})
Documentation=https://docs.k3s.io
Wants=network-online.target
After=network-online.target
RequiresMountsFor=${n}

[Service]
Type=notify
EnvironmentFile=-/etc/default/%N
EnvironmentFile=-/etc/sysconfig/%N
EnvironmentFile=-${R(e)}
ExecStartPre=-/sbin/modprobe br_netfilter
ExecStartPre=-/sbin/modprobe overlay
ExecStartPre=-/bin/sh -c '${be(e)} >${S}'
ExecStart=${y} ${e==="control-plane"?"server":"agent"}
Restart=always
RestartSec=5s
TimeoutStartSec=0
# Pods keep running while k3s restarts.
KillMode=process
Delegate=yes
LimitNOFILE=1048576
LimitNPROC=infinity
LimitCORE=infinity
TasksMax=infinity

[Install]
WantedBy=multi-user.target
`}o(ae,"renderUnit");function gt(e){let{cluster:n,node:r,options:t,dataDir:i}=e.nodeSettings,{registries:s}=t.settings,a=B(n,r),{interface:u}=e.attachment,d=new Map([[Q,{mode:"644",content:Se(e)}],[b,k(Ee(e))],[J,k(xe(e))]]);return s&&d.set(v,k(s)),a&&(d.set(w(i,"kube-vip-access"),k(...re())),d.set(w(i,`kube-vip-on-${C(u)}`),k(oe(a,u)))),d.set(m,{mode:"755",content:I(r.role,i,a)}),d.set(x(r.role),{mode:"755",content:N(r.role,i)}),d.set(p(r.role),{mode:"644",content:ae(r.role,i)}),d}o(gt,"renderFiles");function ve(e,n){let{cluster:r,node:t,config:i,dataDir:s}=e;return t.role==="worker"?{"data-dir":s}:{"data-dir":s,"pod-cidr":r.podCidrs.join(","),"service-cidr":r.serviceCidrs.join(","),cni:r.cni,...r.cni==="flannel"&&{"flannel-backend":String(i["flannel-backend"]??"vxlan")},"secrets-encryption":String(de(e,n))}}o(ve,"fixedSettings");function de({config:e},n){return String(e["secrets-encryption"]??n["secrets-encryption"])!=="false"}o(de,"encryptsSecrets");function Se({nodeSettings:e,attachment:n,assignment:r,firstStart:t}){let{cluster:i,node:s}=e;return ie({format:h,cluster:i.name,name:r.name,role:s.role,vip:s.role==="control-plane"?i.vip?.address:void 0,nodeIp:n.nodeIps[0],secondIp:n.nodeIps[1],joined:t===void 0,fixed:ve(e,r.fixed)})}o(Se,"marker");function Ee({nodeSettings:e,attachment:n,assignment:r}){let{cluster:t,node:i}=e,s=n.nodeIps.includes(i.address)?void 0:i.address,a=L([t.vip?.address,...t.apiNames,s].filter(F)).sort();return{"node-name":r.name,"node-ip":n.nodeIps.join(","),"flannel-iface":n.interface,"node-label":[`${Y}=${t.name}`],...i.role==="control-plane"&&{"cluster-cidr":t.podCidrs.join(","),"service-cidr":t.serviceCidrs.join(","),"secrets-encryption":de(e,r.fixed),...a.length>0&&{"tls-san":a}},...g(e.config,Re(e,n))}}o(Ee,"config");function Re({cluster:e,node:n},{nodeIps:r}){return!e.disabled.includes("cloud-controller")||!n.machine?{}:{"kubelet-arg":["cloud-provider=external",...r.length>1?[`node-ip=${r.join()}`]:[]]}}o(Re,"forCloudProvider");function xe(e){let{nodeSettings:n,assignment:r,firstStart:t}=e,{authority:i,secrets:s}=r,{role:a,taints:u}=n.node,d=t==="found"||t==="reset",_=o((ce,T="")=>i===void 0||d?T:Z(i,ce,T),"token");return{...!d&&{server:K({address:Ae(e),port:f})},...t==="found"&&{"cluster-init":!0},...a==="control-plane"?{token:_("server",s.token),"agent-token":s.agentToken}:{token:_("node",s.agentToken)},...t&&u.length>0&&{"node-taint":u.map(U)}}}o(xe,"joining");function Ae({attachment:e,assignment:{controlPlaneIps:n},firstStart:r,currentSeed:t}){return!r&&t!==void 0&&n.includes(t)?t:n.find(i=>!e.nodeIps.includes(i))??e.nodeIps[0]}o(Ae,"seed");function k(...e){let n={version:"1.1",sortMapEntries:!0,lineWidth:0,aliasDuplicateObjects:!1};return{mode:"600",content:`${c}
${e.map(r=>(0,le.stringify)(r,n)).join(`---
`)}`}}o(k,"yamlFile");export{Te as a,ke as b,C as c,Ye as d,ze as e,ie as f,Xe as g,be as h,gt as i,ve as j};
