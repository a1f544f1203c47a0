Minimize
 objective:
  + 9000 open[Leeds]
  + 5200 open[Derby]
  + 6100 open[Perth]
  + 9800 open[Truro]
  + 1500 run[Leeds,1]
  + 1500 run[Leeds,2]
  + 1500 run[Leeds,3]
  + 1500 run[Leeds,4]
  + 1100 run[Derby,1]
  + 1100 run[Derby,2]
  + 1100 run[Derby,3]
  + 1100 run[Derby,4]
  + 900 run[Perth,1]
  + 900 run[Perth,2]
  + 900 run[Perth,3]
  + 900 run[Perth,4]
  + 1600 run[Truro,1]
  + 1600 run[Truro,2]
  + 1600 run[Truro,3]
  + 1600 run[Truro,4]
  + 21 make[Leeds,1]
  + 21 make[Leeds,2]
  + 21 make[Leeds,3]
  + 21 make[Leeds,4]
  + 24 make[Derby,1]
  + 24 make[Derby,2]
  + 24 make[Derby,3]
  + 24 make[Derby,4]
  + 23 make[Perth,1]
  + 23 make[Perth,2]
  + 23 make[Perth,3]
  + 23 make[Perth,4]
  + 26 make[Truro,1]
  + 26 make[Truro,2]
  + 26 make[Truro,3]
  + 26 make[Truro,4]
  + 2.5 stock[Leeds,1]
  + 2.5 stock[Leeds,2]
  + 2.5 stock[Leeds,3]
  + 2.5 stock[Leeds,4]
  + 2.5 stock[Derby,1]
  + 2.5 stock[Derby,2]
  + 2.5 stock[Derby,3]
  + 2.5 stock[Derby,4]
  + 2.5 stock[Perth,1]
  + 2.5 stock[Perth,2]
  + 2.5 stock[Perth,3]
  + 2.5 stock[Perth,4]
  + 2.5 stock[Truro,1]
  + 2.5 stock[Truro,2]
  + 2.5 stock[Truro,3]
  + 2.5 stock[Truro,4]
  + 4 ship[Leeds,North,1]
  + 4 ship[Leeds,North,2]
  + 4 ship[Leeds,North,3]
  + 4 ship[Leeds,North,4]
  + 5 ship[Leeds,Midlands,1]
  + 5 ship[Leeds,Midlands,2]
  + 5 ship[Leeds,Midlands,3]
  + 5 ship[Leeds,Midlands,4]
  + 9 ship[Leeds,South,1]
  + 9 ship[Leeds,South,2]
  + 9 ship[Leeds,South,3]
  + 9 ship[Leeds,South,4]
  + 7 ship[Derby,North,1]
  + 7 ship[Derby,North,2]
  + 7 ship[Derby,North,3]
  + 7 ship[Derby,North,4]
  + 2 ship[Derby,Midlands,1]
  + 2 ship[Derby,Midlands,2]
  + 2 ship[Derby,Midlands,3]
  + 2 ship[Derby,Midlands,4]
  + 6 ship[Derby,South,1]
  + 6 ship[Derby,South,2]
  + 6 ship[Derby,South,3]
  + 6 ship[Derby,South,4]
  + 3 ship[Perth,North,1]
  + 3 ship[Perth,North,2]
  + 3 ship[Perth,North,3]
  + 3 ship[Perth,North,4]
  + 11 ship[Perth,Midlands,1]
  + 11 ship[Perth,Midlands,2]
  + 11 ship[Perth,Midlands,3]
  + 11 ship[Perth,Midlands,4]
  + 15 ship[Perth,South,1]
  + 15 ship[Perth,South,2]
  + 15 ship[Perth,South,3]
  + 15 ship[Perth,South,4]
  + 16 ship[Truro,North,1]
  + 16 ship[Truro,North,2]
  + 16 ship[Truro,North,3]
  + 16 ship[Truro,North,4]
  + 9 ship[Truro,Midlands,1]
  + 9 ship[Truro,Midlands,2]
  + 9 ship[Truro,Midlands,3]
  + 9 ship[Truro,Midlands,4]
  + 4 ship[Truro,South,1]
  + 4 ship[Truro,South,2]
  + 4 ship[Truro,South,3]
  + 4 ship[Truro,South,4]
Subject To
 leased[Leeds,1]:
  - 1 open[Leeds]
  + 1 run[Leeds,1] <= 0
 leased[Leeds,2]:
  - 1 open[Leeds]
  + 1 run[Leeds,2] <= 0
 leased[Leeds,3]:
  - 1 open[Leeds]
  + 1 run[Leeds,3] <= 0
 leased[Leeds,4]:
  - 1 open[Leeds]
  + 1 run[Leeds,4] <= 0
 leased[Derby,1]:
  - 1 open[Derby]
  + 1 run[Derby,1] <= 0
 leased[Derby,2]:
  - 1 open[Derby]
  + 1 run[Derby,2] <= 0
 leased[Derby,3]:
  - 1 open[Derby]
  + 1 run[Derby,3] <= 0
 leased[Derby,4]:
  - 1 open[Derby]
  + 1 run[Derby,4] <= 0
 leased[Perth,1]:
  - 1 open[Perth]
  + 1 run[Perth,1] <= 0
 leased[Perth,2]:
  - 1 open[Perth]
  + 1 run[Perth,2] <= 0
 leased[Perth,3]:
  - 1 open[Perth]
  + 1 run[Perth,3] <= 0
 leased[Perth,4]:
  - 1 open[Perth]
  + 1 run[Perth,4] <= 0
 leased[Truro,1]:
  - 1 open[Truro]
  + 1 run[Truro,1] <= 0
 leased[Truro,2]:
  - 1 open[Truro]
  + 1 run[Truro,2] <= 0
 leased[Truro,3]:
  - 1 open[Truro]
  + 1 run[Truro,3] <= 0
 leased[Truro,4]:
  - 1 open[Truro]
  + 1 run[Truro,4] <= 0
 capacity[Leeds,1]:
  - 420 run[Leeds,1]
  + 1 make[Leeds,1] <= 0
 capacity[Leeds,2]:
  - 420 run[Leeds,2]
  + 1 make[Leeds,2] <= 0
 capacity[Leeds,3]:
  - 420 run[Leeds,3]
  + 1 make[Leeds,3] <= 0
 capacity[Leeds,4]:
  - 420 run[Leeds,4]
  + 1 make[Leeds,4] <= 0
 capacity[Derby,1]:
  - 300 run[Derby,1]
  + 1 make[Derby,1] <= 0
 capacity[Derby,2]:
  - 300 run[Derby,2]
  + 1 make[Derby,2] <= 0
 capacity[Derby,3]:
  - 300 run[Derby,3]
  + 1 make[Derby,3] <= 0
 capacity[Derby,4]:
  - 300 run[Derby,4]
  + 1 make[Derby,4] <= 0
 capacity[Perth,1]:
  - 260 run[Perth,1]
  + 1 make[Perth,1] <= 0
 capacity[Perth,2]:
  - 260 run[Perth,2]
  + 1 make[Perth,2] <= 0
 capacity[Perth,3]:
  - 260 run[Perth,3]
  + 1 make[Perth,3] <= 0
 capacity[Perth,4]:
  - 260 run[Perth,4]
  + 1 make[Perth,4] <= 0
 capacity[Truro,1]:
  - 380 run[Truro,1]
  + 1 make[Truro,1] <= 0
 capacity[Truro,2]:
  - 380 run[Truro,2]
  + 1 make[Truro,2] <= 0
 capacity[Truro,3]:
  - 380 run[Truro,3]
  + 1 make[Truro,3] <= 0
 capacity[Truro,4]:
  - 380 run[Truro,4]
  + 1 make[Truro,4] <= 0
 balance[Leeds,1]:
  + 1 make[Leeds,1]
  - 1 stock[Leeds,1]
  - 1 ship[Leeds,North,1]
  - 1 ship[Leeds,Midlands,1]
  - 1 ship[Leeds,South,1] = 0
 balance[Leeds,2]:
  + 1 make[Leeds,2]
  + 1 stock[Leeds,1]
  - 1 stock[Leeds,2]
  - 1 ship[Leeds,North,2]
  - 1 ship[Leeds,Midlands,2]
  - 1 ship[Leeds,South,2] = 0
 balance[Leeds,3]:
  + 1 make[Leeds,3]
  + 1 stock[Leeds,2]
  - 1 stock[Leeds,3]
  - 1 ship[Leeds,North,3]
  - 1 ship[Leeds,Midlands,3]
  - 1 ship[Leeds,South,3] = 0
 balance[Leeds,4]:
  + 1 make[Leeds,4]
  + 1 stock[Leeds,3]
  - 1 stock[Leeds,4]
  - 1 ship[Leeds,North,4]
  - 1 ship[Leeds,Midlands,4]
  - 1 ship[Leeds,South,4] = 0
 balance[Derby,1]:
  + 1 make[Derby,1]
  - 1 stock[Derby,1]
  - 1 ship[Derby,North,1]
  - 1 ship[Derby,Midlands,1]
  - 1 ship[Derby,South,1] = 0
 balance[Derby,2]:
  + 1 make[Derby,2]
  + 1 stock[Derby,1]
  - 1 stock[Derby,2]
  - 1 ship[Derby,North,2]
  - 1 ship[Derby,Midlands,2]
  - 1 ship[Derby,South,2] = 0
 balance[Derby,3]:
  + 1 make[Derby,3]
  + 1 stock[Derby,2]
  - 1 stock[Derby,3]
  - 1 ship[Derby,North,3]
  - 1 ship[Derby,Midlands,3]
  - 1 ship[Derby,South,3] = 0
 balance[Derby,4]:
  + 1 make[Derby,4]
  + 1 stock[Derby,3]
  - 1 stock[Derby,4]
  - 1 ship[Derby,North,4]
  - 1 ship[Derby,Midlands,4]
  - 1 ship[Derby,South,4] = 0
 balance[Perth,1]:
  + 1 make[Perth,1]
  - 1 stock[Perth,1]
  - 1 ship[Perth,North,1]
  - 1 ship[Perth,Midlands,1]
  - 1 ship[Perth,South,1] = 0
 balance[Perth,2]:
  + 1 make[Perth,2]
  + 1 stock[Perth,1]
  - 1 stock[Perth,2]
  - 1 ship[Perth,North,2]
  - 1 ship[Perth,Midlands,2]
  - 1 ship[Perth,South,2] = 0
 balance[Perth,3]:
  + 1 make[Perth,3]
  + 1 stock[Perth,2]
  - 1 stock[Perth,3]
  - 1 ship[Perth,North,3]
  - 1 ship[Perth,Midlands,3]
  - 1 ship[Perth,South,3] = 0
 balance[Perth,4]:
  + 1 make[Perth,4]
  + 1 stock[Perth,3]
  - 1 stock[Perth,4]
  - 1 ship[Perth,North,4]
  - 1 ship[Perth,Midlands,4]
  - 1 ship[Perth,South,4] = 0
 balance[Truro,1]:
  + 1 make[Truro,1]
  - 1 stock[Truro,1]
  - 1 ship[Truro,North,1]
  - 1 ship[Truro,Midlands,1]
  - 1 ship[Truro,South,1] = 0
 balance[Truro,2]:
  + 1 make[Truro,2]
  + 1 stock[Truro,1]
  - 1 stock[Truro,2]
  - 1 ship[Truro,North,2]
  - 1 ship[Truro,Midlands,2]
  - 1 ship[Truro,South,2] = 0
 balance[Truro,3]:
  + 1 make[Truro,3]
  + 1 stock[Truro,2]
  - 1 stock[Truro,3]
  - 1 ship[Truro,North,3]
  - 1 ship[Truro,Midlands,3]
  - 1 ship[Truro,South,3] = 0
 balance[Truro,4]:
  + 1 make[Truro,4]
  + 1 stock[Truro,3]
  - 1 stock[Truro,4]
  - 1 ship[Truro,North,4]
  - 1 ship[Truro,Midlands,4]
  - 1 ship[Truro,South,4] = 0
 delivered[North,1]:
  + 1 ship[Leeds,North,1]
  + 1 ship[Derby,North,1]
  + 1 ship[Perth,North,1]
  + 1 ship[Truro,North,1] = 90
 delivered[North,2]:
  + 1 ship[Leeds,North,2]
  + 1 ship[Derby,North,2]
  + 1 ship[Perth,North,2]
  + 1 ship[Truro,North,2] = 140
 delivered[North,3]:
  + 1 ship[Leeds,North,3]
  + 1 ship[Derby,North,3]
  + 1 ship[Perth,North,3]
  + 1 ship[Truro,North,3] = 210
 delivered[North,4]:
  + 1 ship[Leeds,North,4]
  + 1 ship[Derby,North,4]
  + 1 ship[Perth,North,4]
  + 1 ship[Truro,North,4] = 120
 delivered[Midlands,1]:
  + 1 ship[Leeds,Midlands,1]
  + 1 ship[Derby,Midlands,1]
  + 1 ship[Perth,Midlands,1]
  + 1 ship[Truro,Midlands,1] = 150
 delivered[Midlands,2]:
  + 1 ship[Leeds,Midlands,2]
  + 1 ship[Derby,Midlands,2]
  + 1 ship[Perth,Midlands,2]
  + 1 ship[Truro,Midlands,2] = 170
 delivered[Midlands,3]:
  + 1 ship[Leeds,Midlands,3]
  + 1 ship[Derby,Midlands,3]
  + 1 ship[Perth,Midlands,3]
  + 1 ship[Truro,Midlands,3] = 260
 delivered[Midlands,4]:
  + 1 ship[Leeds,Midlands,4]
  + 1 ship[Derby,Midlands,4]
  + 1 ship[Perth,Midlands,4]
  + 1 ship[Truro,Midlands,4] = 190
 delivered[South,1]:
  + 1 ship[Leeds,South,1]
  + 1 ship[Derby,South,1]
  + 1 ship[Perth,South,1]
  + 1 ship[Truro,South,1] = 110
 delivered[South,2]:
  + 1 ship[Leeds,South,2]
  + 1 ship[Derby,South,2]
  + 1 ship[Perth,South,2]
  + 1 ship[Truro,South,2] = 160
 delivered[South,3]:
  + 1 ship[Leeds,South,3]
  + 1 ship[Derby,South,3]
  + 1 ship[Perth,South,3]
  + 1 ship[Truro,South,3] = 240
 delivered[South,4]:
  + 1 ship[Leeds,South,4]
  + 1 ship[Derby,South,4]
  + 1 ship[Perth,South,4]
  + 1 ship[Truro,South,4] = 130
Bounds
 0 <= open[Leeds] <= 1
 0 <= open[Derby] <= 1
 0 <= open[Perth] <= 1
 0 <= open[Truro] <= 1
 0 <= run[Leeds,1] <= 1
 0 <= run[Leeds,2] <= 1
 0 <= run[Leeds,3] <= 1
 0 <= run[Leeds,4] <= 1
 0 <= run[Derby,1] <= 1
 0 <= run[Derby,2] <= 1
 0 <= run[Derby,3] <= 1
 0 <= run[Derby,4] <= 1
 0 <= run[Perth,1] <= 1
 0 <= run[Perth,2] <= 1
 0 <= run[Perth,3] <= 1
 0 <= run[Perth,4] <= 1
 0 <= run[Truro,1] <= 1
 0 <= run[Truro,2] <= 1
 0 <= run[Truro,3] <= 1
 0 <= run[Truro,4] <= 1
 0 <= make[Leeds,1] <= +inf
 0 <= make[Leeds,2] <= +inf
 0 <= make[Leeds,3] <= +inf
 0 <= make[Leeds,4] <= +inf
 0 <= make[Derby,1] <= +inf
 0 <= make[Derby,2] <= +inf
 0 <= make[Derby,3] <= +inf
 0 <= make[Derby,4] <= +inf
 0 <= make[Perth,1] <= +inf
 0 <= make[Perth,2] <= +inf
 0 <= make[Perth,3] <= +inf
 0 <= make[Perth,4] <= +inf
 0 <= make[Truro,1] <= +inf
 0 <= make[Truro,2] <= +inf
 0 <= make[Truro,3] <= +inf
 0 <= make[Truro,4] <= +inf
 0 <= stock[Leeds,1] <= 150
 0 <= stock[Leeds,2] <= 150
 0 <= stock[Leeds,3] <= 150
 0 <= stock[Leeds,4] <= 150
 0 <= stock[Derby,1] <= 150
 0 <= stock[Derby,2] <= 150
 0 <= stock[Derby,3] <= 150
 0 <= stock[Derby,4] <= 150
 0 <= stock[Perth,1] <= 150
 0 <= stock[Perth,2] <= 150
 0 <= stock[Perth,3] <= 150
 0 <= stock[Perth,4] <= 150
 0 <= stock[Truro,1] <= 150
 0 <= stock[Truro,2] <= 150
 0 <= stock[Truro,3] <= 150
 0 <= stock[Truro,4] <= 150
 0 <= ship[Leeds,North,1] <= +inf
 0 <= ship[Leeds,North,2] <= +inf
 0 <= ship[Leeds,North,3] <= +inf
 0 <= ship[Leeds,North,4] <= +inf
 0 <= ship[Leeds,Midlands,1] <= +inf
 0 <= ship[Leeds,Midlands,2] <= +inf
 0 <= ship[Leeds,Midlands,3] <= +inf
 0 <= ship[Leeds,Midlands,4] <= +inf
 0 <= ship[Leeds,South,1] <= +inf
 0 <= ship[Leeds,South,2] <= +inf
 0 <= ship[Leeds,South,3] <= +inf
 0 <= ship[Leeds,South,4] <= +inf
 0 <= ship[Derby,North,1] <= +inf
 0 <= ship[Derby,North,2] <= +inf
 0 <= ship[Derby,North,3] <= +inf
 0 <= ship[Derby,North,4] <= +inf
 0 <= ship[Derby,Midlands,1] <= +inf
 0 <= ship[Derby,Midlands,2] <= +inf
 0 <= ship[Derby,Midlands,3] <= +inf
 0 <= ship[Derby,Midlands,4] <= +inf
 0 <= ship[Derby,South,1] <= +inf
 0 <= ship[Derby,South,2] <= +inf
 0 <= ship[Derby,South,3] <= +inf
 0 <= ship[Derby,South,4] <= +inf
 0 <= ship[Perth,North,1] <= +inf
 0 <= ship[Perth,North,2] <= +inf
 0 <= ship[Perth,North,3] <= +inf
 0 <= ship[Perth,North,4] <= +inf
 0 <= ship[Perth,Midlands,1] <= +inf
 0 <= ship[Perth,Midlands,2] <= +inf
 0 <= ship[Perth,Midlands,3] <= +inf
 0 <= ship[Perth,Midlands,4] <= +inf
 0 <= ship[Perth,South,1] <= +inf
 0 <= ship[Perth,South,2] <= +inf
 0 <= ship[Perth,South,3] <= +inf
 0 <= ship[Perth,South,4] <= +inf
 0 <= ship[Truro,North,1] <= +inf
 0 <= ship[Truro,North,2] <= +inf
 0 <= ship[Truro,North,3] <= +inf
 0 <= ship[Truro,North,4] <= +inf
 0 <= ship[Truro,Midlands,1] <= +inf
 0 <= ship[Truro,Midlands,2] <= +inf
 0 <= ship[Truro,Midlands,3] <= +inf
 0 <= ship[Truro,Midlands,4] <= +inf
 0 <= ship[Truro,South,1] <= +inf
 0 <= ship[Truro,South,2] <= +inf
 0 <= ship[Truro,South,3] <= +inf
 0 <= ship[Truro,South,4] <= +inf
General
 open[Leeds]
 open[Derby]
 open[Perth]
 open[Truro]
 run[Leeds,1]
 run[Leeds,2]
 run[Leeds,3]
 run[Leeds,4]
 run[Derby,1]
 run[Derby,2]
 run[Derby,3]
 run[Derby,4]
 run[Perth,1]
 run[Perth,2]
 run[Perth,3]
 run[Perth,4]
 run[Truro,1]
 run[Truro,2]
 run[Truro,3]
 run[Truro,4]
End
