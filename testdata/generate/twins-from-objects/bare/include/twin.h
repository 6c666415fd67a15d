double twin(double);
