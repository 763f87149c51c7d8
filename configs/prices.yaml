# Default prices, in US dollars. A file given with --prices is merged over this one, so it needs
# only the keys that differ; `null` removes an offer or a machine.

drone:  # a senseFly eBee Plus flown in the United States
  source: &paper "Ren et al., ISPRS Int. J. Geo-Inf. 11(4), 222, and its published code"
  year: 2022
  km2_per_flight: 5  # at reference_gsd_m; proportional to the pixel size
  reference_gsd_m: 0.03
  hours_per_flight: 1.5
  flying_hours_per_day: 6
  paid_hours_per_day: 8
  working_days_per_week: 5  # all seven days are paid
  fair_weather_share: 0.8
  longest_mission_days: 90
  certificate_usd: 150  # this and the next three are per pilot
  training_usd: 300
  registration_usd: 5
  air_fare_usd: 2000
  car_usd_per_month: 1700
  insurance_usd_per_month: 400
  days_per_month: 30
  driver_usd_per_day: 0  # a driver or a translator
  fuel_usd_per_gallon: 3
  km_per_gallon: 40
  radio_range_km: 7
  wage_usd_per_hour: 40
  benefits_usd_per_hour: 20
  hotel_usd_per_night: 125
  drone_usd: 27000
  camera_usd: 0
  batteries_usd: 3000
  drone_life_hours: 800
  channels: 4
  bytes_per_channel: 1
  disk_usd: 130
  disk_tb: 5

# Where a price is a range, usd_per_km2 is its low end and usd_per_km2_high its high end.
imagery:
  Connecticut flight:
    {platform: aircraft, gsd_m: 0.075, usd_per_km2: 170, source: *paper, year: 2022}
  Hexagon archive:
    {platform: aircraft, gsd_m: 0.15, usd_per_km2: 6.8, source: *paper, year: 2022}
  Flight at 20 cm (derived):  # 170 × (0.2 / 0.075) ^ (ln(96 / 170) / ln(0.3 / 0.075))
    platform: aircraft
    gsd_m: 0.2
    usd_per_km2: 113
    source: "Derived, not a quote: interpolated between the 7.5 and 30 cm flights of Ren et al."
    year: 2022
  North Carolina flight:
    {platform: aircraft, gsd_m: 0.3, usd_per_km2: 96, source: *paper, year: 2022}
  WorldView-3:
    {platform: satellite, gsd_m: 0.31, usd_per_km2: 23, usd_per_km2_high: 50, minimum_km2: 25,
     source: *paper, year: 2022}
  GeoEye-1:
    {platform: satellite, gsd_m: 0.41, usd_per_km2: 10, usd_per_km2_high: 14, minimum_km2: 50,
     source: *paper, year: 2022}
  WorldView-1/2:
    {platform: satellite, gsd_m: 0.5, usd_per_km2: 14, usd_per_km2_high: 23, minimum_km2: 25,
     source: *paper, year: 2022}
  Pléiades:
    {platform: satellite, gsd_m: 0.51, usd_per_km2: 13, usd_per_km2_high: 21, minimum_km2: 25,
     source: *paper, year: 2022}
  QuickBird:
    {platform: satellite, gsd_m: 0.61, usd_per_km2: 17, usd_per_km2_high: 23, minimum_km2: 25,
     source: *paper, year: 2022}
  EROS-B:
    {platform: satellite, gsd_m: 0.7, usd_per_km2: 13, usd_per_km2_high: 25, minimum_km2: 50,
     source: *paper, year: 2022}
  IKONOS:
    {platform: satellite, gsd_m: 0.82, usd_per_km2: 10, usd_per_km2_high: 20, minimum_km2: 50,
     source: *paper, year: 2022}
  SPOT 6/7:
    {platform: satellite, gsd_m: 1.5, usd_per_km2: 4.75, usd_per_km2_high: 5.25, minimum_km2: 100,
     source: *paper, year: 2022}

# Assumptions: time your own reviewers, and count the detections of a pilot scan.
review:
  wage_usd_per_hour: 40  # including benefits
  seconds_per_detection: 10
  seconds_per_square: 60
  sample_detections: 400  # this and the next are the defaults of 'review sample'
  sample_squares: 200
  square_side_m: 80  # limits the number of squares in a small area
  detections_per_km2: 10  # used until a scan has counted them
  source: "Assumption: review times, wage and detection density, not measured"
  year: 2027

# Assumptions: replace them with your provider's prices. Spot machines cost less.
machines:
  cpu:
    cores: 16
    usd_per_hour: 0.68
    source: "Assumption: an AWS c5.4xlarge on demand in us-east-1, not a current quote"
    year: 2027
  gpu:
    cores: 16
    gpus: 1
    usd_per_hour: 1.624
    source: "Assumption: an AWS g5.4xlarge on demand in us-east-1, not a current quote"
    year: 2027

storage:
  usd_per_gb_month: 0.023
  usd_per_1000_reads: 0.0004
  usd_per_1000_writes: 0.005
  egress_usd_per_gb: 0.09
  source: "Assumption: S3 Standard in us-east-1, not a current quote"
  year: 2027
