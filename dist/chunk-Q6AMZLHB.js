const require = process.getBuiltinModule("module").createRequire(import.meta.url);const __filename = import.meta.filename, __dirname = import.meta.dirname;
import{A as y,B as g,C as b,E as v,G as Q,H as X,J as Z,O as S,P as E,Q as f,R,S as ee,T as x,U as N,W as p,Z as ne,b as W,ea as k,h as z,ka as re,p as G,v as J}from"./chunk-4GK24V4V.js";import{a as h,e as te}from"./chunk-IIL5OVTT.js";import{a as Y}from"./chunk-HWEAZBXA.js";import{j as q,k as A,l as H,m as V}from"./chunk-EGUK3WHH.js";import{a as I,b as oe}from"./chunk-3ACNQNQS.js";import{a as m,c as P,d as j,g as B,i as U}from"./chunk-B5JKM2QD.js";import{b as u,e as F}from"./chunk-33M2KYKF.js";import{a as ke,h as O}from"./chunk-6IA3VFNQ.js";import{a as l}from"./chunk-O5WDYCBC.js";import{a as L,c as M,j as D}from"./chunk-Q6VKI7IE.js";import{a as o,f as ge}from"./chunk-OG4R6JQP.js";var ue=ge(ke(),1);var ie="homelab-k8s-kube-vip",he="homelab-k8s/vip-interface";function w(e){return/^[a-z0-9]+$/.test(e)?e:`link-${D(e).slice(0,8)}`}o(w,"interfaceSlug");function se(){let e=A("coordination.k8s.io","leases","get list watch create update");return H(ie,[A("","nodes","get list watch")],[e])}o(se,"kubeVipAccess");function ae(e,t){let r=w(t),n={"app.kubernetes.io/name":"kube-vip","app.kubernetes.io/instance":`api-${r}`},i={address:e,port:String(m),vip_interface:t,vip_arp:"true",vip_leaderelection:"true",cp_enable:"true",cp_namespace:q,KUBERNETES_SERVICE_HOST:u(e)==="IPv6"?"::1":"127.0.0.1",KUBERNETES_SERVICE_PORT:String(m)},s={serviceAccountName:ie,priorityClassName:"system-cluster-critical",hostNetwork:!0,nodeSelector:{[he]:r},tolerations:[{operator:"Exists"}]},a={name:"kube-vip",...W(i)};return V("DaemonSet",`kube-vip-api-${r}`,a,s,n)}o(ae,"kubeVipDaemonSet");var Be=l.object({format:l.literal(h),cluster:l.string(),name:l.string(),role:l.enum(P),vip:l.string().optional(),nodeIp:l.string(),secondIp:l.string().optional(),joined:l.boolean(),fixed:l.record(l.string(),l.string())});function Ue({source:e,at:t,phase:r}){return`${JSON.stringify({format:h,source:e,at:t,phase:r},null,2)}
`}o(Ue,"formatRestoreMark");function le(e){return`${JSON.stringify(e,null,2)}
`}o(le,"formatMarker");function de(e,t,r){let{settings:n,nodeConfigs:i}=t,s=i.get(j(r))??{},a=r.role==="control-plane"?k($e(e),ye(t.backups),n.config,n["control-planes"],s,be(e)):k(ve(n.config),n.workers,s);return{cluster:e,node:r,options:t,config:a,dataDir:String(a["data-dir"]??Q)}}o(de,"nodeSettingsOf");function $e({podCidrs:e,cni:t}){return e.some(n=>u(n)==="IPv6"&&/^f[cd]/.test(n))&&t==="flannel"?{"flannel-ipv6-masq":!0}:{}}o($e,"serverDefaults");function ye(e={}){let{schedule:t,keep:r}=e,n=re(e);return{...t!==void 0&&{"etcd-snapshot-schedule-cron":t},...r!==void 0&&{"etcd-snapshot-retention":r},...n&&{"etcd-s3":!0,"etcd-s3-bucket":n.bucket,"etcd-s3-folder":`${n.prefix}k3s`,"etcd-s3-region":n.region,"etcd-s3-access-key":n["access-key"],"etcd-s3-secret-key":n["secret-key"],...n.endpoint&&{"etcd-s3-endpoint":n.endpoint.host},...n.endpoint?.protocol==="http:"&&{"etcd-s3-insecure":!0},...n.ca&&{"etcd-s3-endpoint-ca":Buffer.from(n.ca).toString("base64")}}}}o(ye,"snapshotConfig");function be({cni:e,disabled:t}){let r=t.filter(n=>n!=="kube-proxy"&&n!=="cloud-controller");return{...e!=="flannel"&&{"flannel-backend":"none","disable-network-policy":!0},...t.includes("kube-proxy")&&{"disable-kube-proxy":!0},...t.includes("cloud-controller")&&{"disable-cloud-controller":!0},...r.length>0&&{disable:r}}}o(be,"disabledComponents");function ve(e){return Object.fromEntries(Object.entries(e).filter(([t])=>!G.includes(t)))}o(ve,"withoutServerKeys");var ce=String.raw`mounts() {
  cut -d ' ' -f 2 /proc/self/mounts | while read -r escaped; do printf '%b\n' "$escaped"; done
}`;function C(e,t,r){return String.raw`#!/bin/sh
${p}
# Stops k3s and every pod, and takes down their mounts and network. The cluster's data stays.
set -u
[ "$(id -u)" = 0 ] || exec sudo "$0" "$@"
PATH="$PATH:/usr/sbin:/sbin:${t}/data/current/bin:${t}/data/current/bin/aux"
vip=${I(r??"")}

${ce}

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
`}o(C,"renderKillall");function _(e,t,r=g){return String.raw`#!/bin/sh
${p}
# Removes k3s and its data from this host, local-path volumes and local snapshots included.
set -u
[ "$(id -u)" = 0 ] || exec sudo "$0" "$@"

${ce}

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
rm -f ${f(e)} ${R(e)} ${ee(e)} ${S}
systemctl daemon-reload
systemctl reset-failed ${E(e)}.service 2>/dev/null

for folder in ${I(t)} /var/lib/kubelet /var/log/pods /var/log/containers /run/k3s /run/flannel; do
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
rm -f ${g} ${x(e)}
`}o(_,"renderUninstaller");function en(e,t,r){let n="/run/homelab-k8s-wipe";return oe`trap '' HUP
exec 9>${n}.lock
flock 9
printf %s ${C(e,t,r)} >${n}.killall
printf %s ${_(e,t,`${n}.killall`)} >${n}.uninstall
sh ${n}.uninstall >${n}.log 2>&1 </dev/null
rm -rf /etc/rancher/node
rmdir /etc/rancher /var/lib/rancher 2>/dev/null || true
sed -n 's/^Left alone, as it is mounted: //p' ${n}.log
rm -f ${n}.*`}o(en,"wipeScript");function Ee(e){return`cat ${f(e)} ${b} ${v} 2>/dev/null | sha256sum`}o(Ee,"digestCommand");function pe(e,t){return`${p}
[Unit]
Description=k3s (${e})
Documentation=https://docs.k3s.io
Wants=network-online.target
After=network-online.target
RequiresMountsFor=${t}

[Service]
Type=notify
EnvironmentFile=-/etc/default/%N
EnvironmentFile=-/etc/sysconfig/%N
EnvironmentFile=-${R(e)}
ExecStartPre=-/sbin/modprobe br_netfilter
ExecStartPre=-/sbin/modprobe overlay
ExecStartPre=-/bin/sh -c '${Ee(e)} >${S}'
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
`}o(pe,"renderUnit");function Re(e){let{cluster:t,node:r,options:n,dataDir:i}=e.nodeSettings,{registries:s}=n.settings,a=B(t,r),{interface:c}=e.attachment,d=new Map([[Z,{mode:"644",content:Oe(e)}],[b,$(Ae(e))],[X,$(Ie(e))]]);return s&&d.set(v,$(s)),a&&(d.set(N(i,"kube-vip-access"),$(...se())),d.set(N(i,`kube-vip-on-${w(c)}`),$(ae(a,c)))),d.set(g,{mode:"755",content:C(r.role,i,a)}),d.set(x(r.role),{mode:"755",content:_(r.role,i)}),d.set(f(r.role),{mode:"644",content:pe(r.role,i)}),d}o(Re,"renderFiles");function xe(e,t){let{cluster:r,node:n,config:i,dataDir:s}=e;return n.role==="worker"?{"data-dir":s}:{"data-dir":s,"pod-cidr":r.podCidrs.join(","),"service-cidr":r.serviceCidrs.join(","),cni:r.cni,...r.cni==="flannel"&&{"flannel-backend":String(i["flannel-backend"]??"vxlan")},"secrets-encryption":String(fe(e,t))}}o(xe,"fixedSettings");function fe({config:e},t){return!z(String(e["secrets-encryption"]??t["secrets-encryption"]))}o(fe,"encryptsSecrets");function Oe({nodeSettings:e,attachment:t,assignment:r,firstStart:n}){let{cluster:i,node:s}=e;return le({format:h,cluster:i.name,name:r.name,role:s.role,vip:s.role==="control-plane"?i.vip?.address:void 0,nodeIp:t.nodeIps[0],secondIp:t.nodeIps[1],joined:n===void 0,fixed:xe(e,r.fixed)})}o(Oe,"marker");function Ae({nodeSettings:e,attachment:t,assignment:r}){let{cluster:n,node:i}=e,s=t.nodeIps.includes(i.address)?void 0:i.address,a=L([n.vip?.address,...n.apiNames,s].filter(M)).sort();return{"node-name":r.name,"node-ip":t.nodeIps.join(","),"flannel-iface":t.interface,"node-label":[`${Y}=${n.name}`],...i.role==="control-plane"&&{"cluster-cidr":n.podCidrs.join(","),"service-cidr":n.serviceCidrs.join(","),"secrets-encryption":fe(e,r.fixed),...a.length>0&&{"tls-san":a}},...k(e.config,Ne(e,t))}}o(Ae,"config");function Ne({cluster:e,node:t},{nodeIps:r}){return!e.disabled.includes("cloud-controller")||!t.machine?{}:{"kubelet-arg":["cloud-provider=external",...r.length>1?[`node-ip=${r.join()}`]:[]]}}o(Ne,"forCloudProvider");function Ie(e){let{nodeSettings:t,assignment:r,firstStart:n}=e,{authority:i,secrets:s}=r,{role:a,taints:c}=t.node,d=n==="found"||n==="reset",T=o((me,K="")=>i===void 0||d?K:ne(i,me,K),"token");return{...!d&&{server:F({address:we(e),port:m})},...n==="found"&&{"cluster-init":!0},...a==="control-plane"?{token:T("server",s.token),"agent-token":s.agentToken}:{token:T("node",s.agentToken)},...n&&c.length>0&&{"node-taint":c.map(U)}}}o(Ie,"joining");function we({attachment:e,assignment:{controlPlaneIps:t},firstStart:r,currentSeed:n}){return!r&&n!==void 0&&t.includes(n)?n:t.find(i=>!e.nodeIps.includes(i))??e.nodeIps[0]}o(we,"seed");function $(...e){let t={version:"1.1",sortMapEntries:!0,lineWidth:0,aliasDuplicateObjects:!1};return{mode:"600",content:`${p}
${e.map(r=>(0,ue.stringify)(r,t)).join(`---
`)}`}}o($,"yamlFile");function Sn(e,t,r){let n=o(({nodeIp:a,address:c})=>a??(u(c)?c:"<node-ip>"),"nodeIpOf"),i=e.nodes.filter(({role:a})=>a==="control-plane").map(n),s=te(r,e.version??J,i);return Re({nodeSettings:de(e,t,r),attachment:{nodeIps:[n(r)],interface:r.interface?.name??"<interface>"},assignment:{...s,secrets:{token:O,agentToken:O}}})}o(Sn,"renderFilesOffline");export{he as a,w as b,Be as c,Ue as d,le as e,de as f,en as g,Ee as h,Re as i,xe as j,Sn as k};
