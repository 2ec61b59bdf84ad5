# Made-up trips, priced by a meter like New York's.
function at(day, second) {
  return sprintf("2016-01-%02d %02d:%02d:%02d", day, second / 3600, second / 60 % 60, second % 60)
}
BEGIN {
  srand(1)
  print "pickup_datetime,dropoff_datetime,passenger_count,trip_distance,pickup_longitude,pickup_latitude," \
    "rate_code,dropoff_longitude,dropoff_latitude,fare_amount"
  for (row = 0; row < 20000; row++) {
    day = 1 + int(31 * rand())
    start = int(79200 * rand())
    longitude = -74.02 + 0.08 * rand()
    latitude = 40.70 + 0.1 * rand()
    east = 0.06 * (rand() - rand())
    north = 0.07 * (rand() - rand())
    miles = 0.1 + 0.8 * sqrt((84 * east) ^ 2 + (111 * north) ^ 2)
    minutes = 1 + miles * (2.5 + 4 * rand())
    printf "%s,%s,%d,%.2f,%.5f,%.5f,1,%.5f,%.5f,%.1f\n", at(day, start), at(day, start + int(60 * minutes)),
      1 + 5 * rand() ^ 4, miles, longitude, latitude, longitude + east, latitude + north,
      2 + 2 * miles + 0.3 * minutes + rand()
  }
}
