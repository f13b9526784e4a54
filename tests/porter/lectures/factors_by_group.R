first <- aggregate(warpbreaks["tension"], list(group = warpbreaks$tension), function(x) x[1])
levels(first$tension)
levels(factor(first$tension))
