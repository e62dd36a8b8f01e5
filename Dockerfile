FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 CURATORIUM_HOME=/data HF_HOME=/models
RUN useradd --create-home --uid 1000 curatorium && install -d -o curatorium /data /models

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source && rm -r /source

USER curatorium
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["curatorium"]
CMD ["serve", "--host", "0.0.0.0"]
