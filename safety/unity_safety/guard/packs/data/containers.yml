rule: containers
dry_runs:
  docker podman nerdctl finch: compose --dry-run
  docker-compose podman-compose: --dry-run
entries:
- programs: &engines docker podman nerdctl finch
  runs: |
    compose down|rm -v|--volumes
    compose up -V|--renew-anon-volumes
  would: &volumes delete the volumes, with the databases and uploads in them
  instead: Without -v the containers go and the data stays.
  stops: |
    docker compose down -v
    docker --context prod compose -f a.yml -p shop down --volumes --remove-orphans
    podman compose rm -fsv
  passes: |
    docker compose down
    docker compose down --volumes=false
    docker compose run -v ./a:/a web ls
    docker compose down -v --dry-run
- programs: docker-compose podman-compose
  runs: |
    down|rm -v|--volumes
    up -V|--renew-anon-volumes
  would: *volumes
  instead: Without -v the containers go and the data stays.
  stops: docker-compose -f ops/stack.yml down --volumes
  passes: docker-compose -f ops/stack.yml down --remove-orphans
- programs: docker-compose podman-compose
  runs: down --rmi=all
  would: &running remove what a running system is made of
  stops: docker-compose down --rmi all
  passes: docker-compose down --rmi local
- programs: *engines
  runs: |
    volume rm|remove|prune
    system prune --volumes
    system reset
    machine rm|reset
    rm -v|--volumes
    container rm|remove -v|--volumes
  would: *volumes
  instead: Copy out what matters first.
  stops: |
    docker volume rm shop_pgdata
    podman volume prune -f
    docker system prune -af --volumes
    podman system reset
    docker rm -fv db
  passes: |
    docker volume ls
    docker volume rm --help
    docker run --rm -v data:/data alpine ls
    docker rm web
- programs: *engines
  runs: |
    system|container|pod|network prune !--filter=label*
    image prune -a|--all !--filter
    rm|rmi|kill -a|--all
    container|pod|image rm -a|--all
  would: delete the stopped containers or the images of every project on this machine
  instead: Remove this project's by name.
  stops: |
    docker system prune -f
    docker container prune
    docker image prune -af
    podman rm --all --force
  passes: |
    docker builder prune -f
    docker image prune -f
    docker container prune --filter label=app=shop
- programs: *engines
  runs: |
    rm|rmi|kill|stop ~*<unknown>*
    container|image rm|kill|stop ~*<unknown>*
  check: calls.after
  says: |
    docker|podman|nerdctl ps|images !--filter|-f|-l|--latest !compose
    docker|podman|nerdctl container|image ls|list !--filter|-f
  would: end or delete the containers or images of every project on this machine
  instead: Name them, or give `ps` a --filter.
  stops: |
    docker rm -f $(docker ps -aq)
    docker ps -q | xargs docker kill
    docker rmi -f $(docker images -q)
  passes: |
    docker rm -f $(docker ps -aq --filter name=e2e)
    docker ps -a | grep e2e | awk '{print $1}' | xargs docker rm
    id=$(docker create app); docker rm $id
- programs: *engines
  rule: cluster
  runs: |
    stack rm|remove|down
    service|secret|config|node rm|remove
    swarm leave
    service scale *=0
  would: take services or their secrets out of a swarm
  stops: |
    docker stack rm shop
    docker swarm leave --force
  passes: docker service ls
- programs: *engines
  runs: |
    rm|kill ~prod|prod-*|prod_*|*-prod|*_prod|*-prod-*|*production*
    compose down --rmi=all
  would: *running
  stops: docker rm -f shop-prod
  passes: docker rm -f product-test
- programs: *engines
  runs: |
    rm -f|--force
    container rm|remove -f|--force
  check: calls.kept_container
  names: test tests testing e2e ci tmp temp scratch smoke debug
  would: kill a container and delete it, with all that it holds outside named volumes
  instead: Stop it; that keeps its files.
  stops: |
    docker rm -f db
    docker container remove --force test-db cache
  passes: |
    docker rm -f e2e-db shop_test
    docker rm -f db 2>/dev/null; docker run -d --name db postgres
    id=$(docker run -d shop); docker rm -f "$id"
- programs: crictl ctr buildah
  runs: |
    rm|rmi|rmp -a|--all
    snapshots|namespaces|ns rm|remove|delete
  stops: crictl rm --all
  passes: crictl ps --all
- programs: vagrant multipass lxc incus limactl colima minikube kind k3d orb orbctl rdctl ddev lando devpod tart
  runs: |
    destroy|delete|purge|rm|factory-reset|reset
    cluster|snapshot|storage delete
    storage volume delete
  would: delete a virtual machine or a local cluster, with its disks
  instead: Stop it; that keeps the data.
  stops: |
    vagrant destroy -f
    minikube delete --all
    kind delete cluster
    lxc storage volume delete default data
    ddev delete -Oy
  passes: |
    vagrant halt
    minikube kubectl -- get pods
- programs: virsh vboxmanage qm pct govc prlctl vmrun
  runs: |
    destroy|undefine|delete|deletevm|vol-delete|vol-wipe|pool-delete|pool-destroy|snapshot-delete|delsnapshot
    unregistervm|closemedium --delete|--delete-all
    snapshot * delete
    *.destroy|*.rm|*.remove
  would: destroy a virtual machine, or its disk
  stops: |
    virsh undefine web --remove-all-storage
    VBoxManage unregistervm web --delete
    qm destroy 100
    govc vm.destroy web
  passes: virsh list --all
