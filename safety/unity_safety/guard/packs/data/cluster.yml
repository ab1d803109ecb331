rule: cluster
dry_runs:
  kubectl oc k kubecolor helm argocd istioctl kn: --dry-run
  flux: uninstall --dry-run
entries:
- programs: &kubectl kubectl oc k kubecolor
  runs: |
    delete ns|namespace|namespaces|project|crd|crds|customresourcedefinition*
    delete ~ns/*|namespace/*|namespaces/*|crd/*
  would: delete all that the namespace or the resource type holds
  instead: &look See what would go with --dry-run=server.
  stops: |
    kubectl delete ns billing
    kubectl --context prod delete namespace/billing --dry-run=none
  passes: |
    kubectl delete ns billing --dry-run=client
    kubectl get ns delete
    kubectl auth can-i delete ns
- programs: *kubectl
  runs: |
    delete pv|pvc|*,pvc*|pvc,*|persistentvolume*
    delete ~pv/*|pvc/*|persistentvolume*/*
  would: delete persistent storage
  instead: Take a snapshot first.
  stops: |
    kubectl -n billing delete pvc --all
    kubectl delete pod/db-0 pvc/data-0
  passes: kubectl -n billing get pvc
- programs: *kubectl
  runs: delete
  check: calls.other_kinds
  names: po pod pods job jobs
  stops: kubectl delete pod/db-0 secret/tls
  passes: kubectl delete pod/db-0 job.batch/migrate
- programs: *kubectl
  runs: delete
  # A controller makes a pod again, and a finished job is only a record.
  unless: |
    delete po|pod|pods|job|jobs --field-selector=*=failed|--field-selector=*=succeeded|--field-selector=status.successful=1
    delete po|pod|pods|pod/*|pods/*|job|jobs|job/* !--all|-A|--all-namespaces|-l|--selector|--field-selector|--force|--grace-period=0
  instead: *look
  stops: |
    kubectl delete deployment api
    kubectl delete -n jobs deployment api
    kubectl delete pods --field-selector status.phase=Running
    kubectl delete -f k8s/
    kubectl delete pods --all -A
    kubectl delete pod db-0 --force --grace-period=0
    oc delete secret tls
  passes: |
    kubectl delete pod api-7d9f
    kubectl delete pods --field-selector=status.phase=Failed
    kubectl -n ci delete job migrate
    kubectl config delete-context old
- programs: *kubectl
  runs: |
    drain|cordon
    adm drain|cordon|prune
    taint ~*:noexecute
    scale --replicas=0
    replace --force
    patch -p=*finalizers*|--patch=*finalizers*|-p=*"replicas":0*
    apply --prune|--force
  would: take running workloads out of service, or delete and recreate them
  instead: *look
  stops: |
    kubectl drain node-1 --ignore-daemonsets
    kubectl scale deploy api --replicas 0
    kubectl taint nodes n1 a=b:NoExecute
    kubectl apply -k . --prune --all
  passes: |
    kubectl scale deploy api --replicas=3
    kubectl apply -f k8s/ --server-side --force-conflicts
    kubectl taint nodes n1 a=b:NoExecute-
- programs: microk8s k3s k0s kubeadm talosctl rke rke2
  runs: |
    reset|remove|wipe
    etcd remove-member|leave
  stops: |
    kubeadm reset -f
    microk8s kubectl delete ns shop
  passes: microk8s kubectl delete pod api-7d9f
- programs: helm helmfile
  runs: |
    uninstall|delete|del|un|destroy
    rollback
    upgrade --force|--force-replace|--reset-values
  would: remove or replace a release, with the resources that it owns
  instead: See what would happen with --dry-run.
  stops: |
    helm uninstall shop -n prod
    helm upgrade shop ./chart --force
    helmfile -e prod destroy
  passes: |
    helm upgrade --install shop ./chart
    helm plugin uninstall diff
    helm repo remove old
- programs: >-
    argocd argo flux istioctl linkerd kn tkn kapp kops eksctl clusterctl rancher cilium rosa faas-cli tilt skaffold
    devspace vcluster
  runs: |
    ... <delete>
    app sync --prune|--force|--replace
    down
  unless: config|context|plugin|completion
  stops: |
    argocd app delete shop --cascade
    flux uninstall
    istioctl uninstall --purge
    eksctl delete cluster --name prod
  passes: |
    argocd app sync shop
    flux get kustomizations
- programs: nomad consul
  runs: |
    stop
    job stop
    node drain -enable
    system gc
    leave|force-leave
    snapshot restore
    ... <delete>
  stops: |
    nomad job stop -purge shop
    consul kv delete -recurse shop/
  passes: consul kv get shop/port
- programs: scancel
  runs: -u|--user|--me|-p|--partition|-A|--account !-n|--name|--jobname
  would: cancel every job of a user or a partition
  instead: Cancel by job id.
  stops: scancel -u dev
  passes: scancel 4812
- programs: *kubectl
  rule: credentials
  runs: config view --raw|--flatten
  check: calls.shown
  instead: Without --raw, the keys are left out.
  stops: kubectl config view --raw
  passes: kubectl config view --minify
- programs: k3s-uninstall k3s-agent-uninstall rke2-uninstall k3s-killall
  would: remove the cluster from this machine, with its data
  stops: /usr/local/bin/k3s-uninstall.sh
  passes: cat /usr/local/bin/k3s-uninstall.sh
