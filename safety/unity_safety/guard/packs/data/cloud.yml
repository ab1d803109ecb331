rule: cloud
dry_runs:
  aws: |
    s3 rm|mv|sync --dryrun
    ec2 --dry-run !disassociate-vpc-cidr-block|disable-vpc-classic-link-dns-support
    kms revoke-grant --dry-run
    mgh --dry-run
    elementalinference disassociate-feed --dry-run
    --generate-cli-skeleton
  gcloud: |
    storage rsync --dry-run
    artifacts --dry-run
  az: |
    storage --dryrun|--dry-run
    acr --dry-run
    deployment --what-if
  wrangler: delete --dry-run
  firebase: deploy --dry-run
  supabase: |
    db push --dry-run
    secrets unset --dry-run
  convex atlas: --dry-run
entries:
- programs: aws
  rule: storage
  runs: |
    s3 rm|rb
    s3 sync * s3://*|*<unknown>* --delete
    s3 mv s3://* --recursive
    s3api|glacier|backup delete-*
    s3api put-bucket-lifecycle*
    s3api put-bucket-versioning --versioning-configuration=*suspended*
  unless: &emulated --endpoint-url=*//localhost*|--endpoint-url=*//127.0.0.1*|--endpoint-url=*//localstack*|help
  unless_set: >-
    AWS_ENDPOINT_URL=*//localhost* AWS_ENDPOINT_URL=*//127.0.0.1* AWS_ENDPOINT_URL=*//localstack*
    AWS_ENDPOINT_URL_S3=*//localhost* AWS_ENDPOINT_URL_S3=*//127.0.0.1*
  instead: List what is there first. `aws s3` also has --dryrun.
  stops: |
    aws s3 rm s3://shop-uploads --recursive
    aws --profile prod s3 rb s3://shop --force
    aws s3 sync dist s3://www --delete
  passes: |
    aws s3 rm s3://shop-uploads --recursive --dryrun
    aws s3 cp delete-me.txt s3://shop/
    aws --endpoint-url http://localhost:4566 s3 rb s3://test
    AWS_ENDPOINT_URL=http://localhost:4566 aws s3 rb s3://test --force
- programs: aws
  runs: |
    * delete-*|batch-delete-*|admin-delete-*|force-delete-*|terminate-*|purge-*|deregister-*|remove-*|destroy-*
    * schedule-key-deletion|disable-key|close-account|leave-organization|release-address|stop-logging|reset-db-*
    * deprovision-*|dispose-package-versions|start-remote-delete|rebuild-environment|backtrack-db-cluster
    ecr put-lifecycle-policy
    logs put-retention-policy
    dynamodb batch-write-item --request-items=*deleterequest*
    route53 change-resource-record-sets ~*delete*|--change-batch=*delete*
  unless: |
    --endpoint-url=*//localhost*|--endpoint-url=*//127.0.0.1*|--endpoint-url=*//localstack*|help
    * delete-message|delete-tags|remove-tags*|delete-change-set
    s3|configure|s3api
  unless_set: &emulator AWS_ENDPOINT_URL=*//localhost* AWS_ENDPOINT_URL=*//127.0.0.1* AWS_ENDPOINT_URL=*//localstack*
  instead: Check the account and the name with a `describe` call, and take a snapshot where there is data.
  stops: |
    aws rds delete-db-instance --db-instance-identifier shop --skip-final-snapshot
    aws --region eu-west-1 ec2 terminate-instances --instance-ids i-1
    aws kms schedule-key-deletion --key-id k
    aws sqs purge-queue --queue-url u
    aws --profile s3 ec2 terminate-instances --instance-ids i-1
  passes: |
    aws rds describe-db-instances
    aws ec2 terminate-instances --instance-ids i-1 --dry-run
    aws rds delete-db-instance help
    aws lambda invoke --function-name delete-user out.json
- programs: aws
  runs: |
    * stop-instances|stop-db-*|detach-*|revoke-*|disassociate-*|deactivate-*|disable-*|cancel-spot-*
    * batch-remove-*|batch-revoke-*|clear-default-*|*forget-device
    * reset-* !*cache|*caches|*-attribute|*log-level*|*-status
    iam update-access-key --status=inactive
    * update-service|set-desired-capacity|update-auto-scaling-group --desired-count=0|--desired-capacity=0
  unless: *emulated
  unless_set: *emulator
  would: &outage take something out of service, or cut off those who use it
  stops: |
    aws ec2 stop-instances --instance-ids i-1
    aws ecs update-service --service shop --desired-count 0
  passes: aws ecs update-service --service shop --desired-count 2
- programs: aws
  rule: credentials
  runs: |
    configure export-credentials
    configure get *aws_secret_access_key|*aws_session_token
  check: calls.shown
  stops: aws configure get aws_secret_access_key
  passes: |
    aws configure get region
    eval "$(aws configure export-credentials --format env)"
- programs: gcloud az
  runs: |
    services disable
    ... instances|vm|vmss|aks|server|webapp stop|deallocate|reset|reimage
    ... keys|key|credential renew|regenerate|reset|disable
    ... versions|service-accounts disable
    ... repository untag
    ... subscriptions seek
    ... resize|scale --size=0|--num-nodes=0|--node-count=0
  would: *outage
  stops: |
    gcloud services disable compute.googleapis.com
    az storage account keys renew -n shop --key primary
  passes: gcloud services enable run.googleapis.com
- programs: heroku fly flyctl hcloud doctl linode-cli openstack
  runs: |
    ps:scale|scale ~0|*=0
    maintenance:on
    machine|machines|m kill
    server|linodes rebuild
    compute droplet-action rebuild|restore
  would: *outage
  stops: |
    heroku ps:scale web=0
    hcloud server rebuild web --image debian-12
  passes: fly scale count 2
- programs: aws
  rule: database
  runs: athena|redshift-data|rds-data|dynamodb start-query-execution|execute-statement|batch-execute-statement
  unless: *emulated
  unless_set: *emulator
  check: scripts.sql
  dialect: postgres
  text: --query-string --sql --sqls --statement
  stops: aws athena start-query-execution --query-string "DROP TABLE logs"
  passes: aws athena start-query-execution --query-string "SELECT 1"
- programs: gcloud az
  runs: |
    ... <delete>
    storage rsync --delete-unmatched-destination-objects
    storage blob sync --delete-destination=true
    deployment * create --mode=complete
    sql backups restore
    pipelines build * delete
  unless: |
    config|configure|components|extension|alias|cache|bicep|auth|topic|find|logout
    account clear
  instead: Check the project and the name with `describe` or `show` first.
  stops: |
    gcloud projects delete shop-prod
    gcloud --project p compute instances delete web --quiet
    gcloud run services delete api
    gcloud storage rm -r gs://shop
    az group delete -n shop-prod --yes
    az storage blob delete-batch -s uploads
  passes: |
    gcloud config unset project
    gcloud compute instances describe delete-me
    az group show -n delete
- programs: heroku dokku
  runs: |
    ... <delete>
    pg:reset|pg:backups:restore|pg:copy|pg:push|pg:killall
  unless: plugins*|labs*|buildpacks*|git*|repo*|run|logs|local*
  stops: |
    heroku apps:destroy shop --confirm shop
    heroku pg:reset DATABASE_URL
    heroku config:unset STRIPE_KEY
  passes: heroku logs --tail
- programs: supabase
  rule: database
  runs: |
    db reset
    migration|migrations down|repair
    stop --no-backup
  would: wipe or roll back the database
  instead: Use `supabase migration up`.
  stops: |
    npx supabase db reset --linked
    supabase stop --no-backup
  passes: |
    npx supabase migration list
    supabase stop
- programs: wrangler turso supabase
  rule: database
  runs: |
    d1 execute --remote
    db shell|query
  check: scripts.sql
  dialect: sqlite
  text: --command ...
  files: --file
  stops: |
    wrangler d1 execute shop --remote --command "DROP TABLE users"
    turso db shell shop "DELETE FROM users"
  passes: wrangler d1 execute shop --remote --command "SELECT 1"
- programs: heroku fly flyctl gcloud az railway pscale neonctl neon databricks dokku
  rule: database
  runs: ~*psql|*:connect|connect|execute-sql|execute|query|shell|sql
  check: scripts.sql
  dialect: postgres
  text: -c --command --sql --querytext -q
  files: -f --file --file-path
  stops: |
    heroku pg:psql -c "DROP TABLE users" -a shop
    echo 'DROP DATABASE shop' | fly postgres connect -a db
  passes: heroku pg:psql -c "SELECT 1"
- programs: heroku fly flyctl railway
  rule: database
  runs: ~redis*
  check: scripts.lines
  says: flushall|flushdb
  would: empty the store
  stops: echo FLUSHALL | heroku redis:cli
  passes: echo DBSIZE | heroku redis:cli
- programs: az vercel fly oci databricks
  runs: rest|api|raw-request -m=delete|--method=delete|-X=delete|--http-method=delete
  stops: az rest --method delete --url https://management.azure.com/subscriptions/1
  passes: az rest --method get --url https://management.azure.com/subscriptions/1
- programs: railway
  runs: down
  would: remove the running deployment
  stops: railway down -y
  passes: railway up
- programs: firebase firebase-tools
  runs: hosting:disable|database:set|firestore:bulkdelete|firestore:databases:restore
  stops: firebase hosting:disable -f
  passes: firebase deploy
- programs: wrangler
  runs: |
    kv key|bulk delete !--remote
    r2 object delete !--remote
  unless: --local
  check: calls.remote_by_default
  stops: npx wrangler@3 kv key delete k --binding KV
  passes: npx wrangler kv key delete k --binding KV
- programs: modal
  runs: app stop
  stops: modal app stop shop
  passes: modal app list
- programs: >-
    vercel vc netlify ntl netlify-cli wrangler fly flyctl railway render firebase firebase-tools supabase doctl hcloud
    linode-cli linode vultr-cli scw civo oci ibmcloud aliyun openstack exo upctl ovhai cf koyeb northflank modal neon
    neonctl pscale turso atlas upstash convex appwrite platform upsun scalingo clever fastly cloudflared flarectl akamai
    databricks eas deployctl surge aptible yc hf huggingface-cli runpodctl vastai sky aiven avn
  runs: |
    ... <delete>
    teardown|down
    branches|branch reset|restore
    d1 time-travel|backup restore
    schema clean
    schema apply --auto-approve
    import --replace|--replace-all
  unless: |
    config|context|completion|plugin|plugins|cache|telemetry|run|dev|exec|ssh|logs|deploy|link|unlink|login|logout
    auth remove|revoke
    kv key|bulk delete !--remote
    r2 object delete !--remote
    --local
  instead: Check the account and the name first.
  stops: |
    echo y | vercel env rm PAYMENTS_KEY production
    npx wrangler --env dev d1 delete shop -y
    wrangler kv key delete k --binding KV --remote
    wrangler kv:namespace delete --namespace-id 1
    fly volumes destroy vol_1
    netlify sites:delete 1
    firebase firestore:delete --all-collections
    doctl compute droplet delete web
    pscale database delete shop --force
  passes: |
    vercel env ls production
    npx wrangler d1 list
    wrangler kv key delete k --local
    railway run npm test
