# A cluster on AWS for `ray up`, without Kubernetes. Replace the image, the region (twice), the AMI,
# the instance profiles and the security group. The group should allow traffic from itself and SSH
# from your address; one that Ray creates allows SSH from anywhere.
cluster_name: solarscale
auth_mode: token  # `ray up` sends your local token to the nodes
max_workers: 8
idle_timeout_minutes: 5

provider:
  type: aws
  region: us-east-1  # that of the bucket, so that reading it is free
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

docker:
  image: registry.example.com/solarscale:cpu
  container_name: solarscale
  run_options:
    - --ulimit nofile=65536:65536
    - --env AWS_REGION=us-east-1  # saves each process a lookup of the bucket's region

# For a private registry, log in here. It runs on each machine before the image is pulled.
initialization_commands: []

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # the head plans and publishes; it runs no blocks
    node_config:
      InstanceType: m5.xlarge
      ImageId: &ami ami-0123456789abcdef0  # Ubuntu with Docker; Ray's default is Ubuntu 18.04
      BlockDeviceMappings: &disk [{DeviceName: /dev/sda1, Ebs: {VolumeSize: 100}}]
      IamInstanceProfile: {Name: solarscale-head}  # also starts workers, and passes them their role
      SecurityGroupIds: [sg-0123456789abcdef0]
      MetadataOptions: {HttpTokens: required}
  spot:
    min_workers: 0
    max_workers: 8
    resources: {}
    node_config:
      InstanceType: c5.4xlarge
      ImageId: *ami
      BlockDeviceMappings: *disk
      InstanceMarketOptions: {MarketType: spot}
      IamInstanceProfile: {Name: solarscale-scan}
      SecurityGroupIds: [sg-0123456789abcdef0]
      MetadataOptions: {HttpTokens: required}

# The image contains all dependencies; Ray's defaults would install more.
setup_commands: []
head_setup_commands: []
worker_setup_commands: []

# Jobs are submitted through `ray dashboard`, which tunnels over SSH.
head_start_ray_commands:
  - ray stop
  - >-
    ray start --head --port=6379 --dashboard-host=127.0.0.1 --disable-usage-stats
    --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
